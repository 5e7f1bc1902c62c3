// Runs the text of a program through the public API, on any back end, in a form that tests compare.
#pragma once

#include <catenc/error.h>
#include <catenc/program.h>

#include <string>
#include <vector>

#include "aasm/graph/types.h"

namespace catenc::test {

using Arguments = std::vector<Argument>;

inline Options on(Backend backend, int threads = 1) { return {backend, threads}; }

// Each result's name, type, shape and elements. Texts are equal exactly when the bits are, but for
// which NaN a NaN is.
inline std::string exact_text(const Results& results) {
  std::string text;
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Array array = results[k].copy();
    text += results.names()[k] + ": " + std::string(aasm::name(array.dtype()));
    for (const std::int64_t extent : array.shape()) text += "[" + std::to_string(extent) + "]";
    for (std::int64_t i = 0; i < array.size(); ++i) {
      const aasm::Bits bits = aasm::read_element(array.dtype(), array.bytes(), i);
      text +=
          " " + (aasm::is_nan(array.dtype(), bits) ? "nan" : aasm::to_text(array.dtype(), bits));
    }
    text += "\n";
  }
  return text;
}

inline Results run_text(const std::string& text, const Arguments& arguments = {},
                        const Options& options = on(Backend::Interpreter), std::uint64_t seed = 0) {
  Generator generator(seed);
  return compile(text, options).call(generator, arguments);
}

// All that a call does: its results and the counter after it.
inline std::string outcome_of(const std::string& text, const Arguments& arguments = {},
                              const Options& options = on(Backend::Interpreter),
                              std::uint64_t seed = 0) {
  Generator generator(seed);
  const Results results = compile(text, options).call(generator, arguments);
  return exact_text(results) + "counter: " + std::to_string(generator.counter());
}

// The elements of every result, one after another.
inline std::vector<double> numbers_of(const std::string& text, const Arguments& arguments = {},
                                      const Options& options = on(Backend::Interpreter)) {
  std::vector<double> numbers;
  for (const Array& array : run_text(text, arguments, options)) {
    for (const double number : array.to_vector<double>()) numbers.push_back(number);
  }
  return numbers;
}

// What the program's error says, or "no error".
inline std::string error_of(const std::string& text, const Arguments& arguments = {},
                            const Options& options = on(Backend::Interpreter)) {
  try {
    run_text(text, arguments, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace catenc::test
