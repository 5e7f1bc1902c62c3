// What has to be true for a rule or a transfer function to be right, and its text for Z3.
#pragma once

#include <string>

#include "aasm/fold/rules.h"

namespace catenc::aasm {

// Slow is the 64-bit cases of what is marked Proof::Slow, and Quick is all the others.
enum class Cases : std::uint8_t { Quick, Slow, All };

// Each script is a series of queries. Before each it prints a line that ends in the answer that
// is due, "sat" or "unsat", and Z3 prints its own answer on the next line.

// That the guard can hold, and that where it does the replacement has the pattern's value, at each
// typing; for a refuted rule, that it need not.
std::string obligations(const Rule& rule, Cases cases);

// That the result's fact holds whenever the operands' facts do.
std::string obligations(const Transfer& transfer, Cases cases);

// That `tighten` excludes no value.
std::string obligations_of_tighten();

}  // namespace catenc::aasm
