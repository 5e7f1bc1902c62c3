// Runs the text of a program, from a seed or from words of the test's choice.
#pragma once

#include <catenc/error.h>
#include <catenc/program.h>

#include <cstdint>
#include <string>
#include <vector>

namespace catenc::test {

using Reals = std::vector<double>;

// On the reference interpreter, which starts sooner than the JIT.
Program interpreted(const std::string& text);

// The elements of the program's result: interpreted, or compiled for a long run.
Reals values(const std::string& text, std::uint64_t seed = 1);
Reals compiled_values(const std::string& text, std::uint64_t seed = 1);

// A Threefry generator whose next two words are the low and the high half of `words`.
Generator about_to_give(std::uint64_t words);

// The message of the Error that running the program throws, or else "no error".
std::string error_of(const std::string& text, const std::vector<Argument>& arguments = {});

}  // namespace catenc::test
