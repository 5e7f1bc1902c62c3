// Compiles and runs StableHLO text for the tests of this folder.
#pragma once

#include <cmath>

#include "driver/callable.h"
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {

inline Results run_module(const std::string& text, const Arguments& arguments = {},
                          const Options& options = on(Backend::Interpreter)) {
  Generator generator(0);
  return compile(text, Syntax::StableHlo, options).call(generator, arguments);
}

// A module whose @main has these lines, from line 2 on, and returns %r.
inline std::string module_of(const std::string& result, const std::string& lines,
                             const std::string& parameters = "") {
  return "func.func @main(" + parameters + ") -> tensor<" + result + "> {\n" + lines +
         "\nreturn %r : tensor<" + result + ">\n}\n";
}

inline std::string stage_of(driver::Stage stage, const std::string& text, Syntax syntax,
                            const Arguments& arguments = {}) {
  return driver::read_text("<text>", text, syntax, {})->emit(stage, Generator(0), arguments);
}

// With no tolerance, and for all but floats, the bits must be the same.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

inline void check_close(const Array& got, const Array& wanted, Tolerance tolerance) {
  REQUIRE(got.dtype() == wanted.dtype());
  REQUIRE(got.shape() == wanted.shape());
  const DType type = got.dtype();
  for (std::int64_t k = 0; k < got.size(); ++k) {
    const aasm::Bits a = aasm::read_element(type, got.bytes(), k);
    const aasm::Bits b = aasm::read_element(type, wanted.bytes(), k);
    const double bound =
        tolerance.absolute + tolerance.relative * std::abs(aasm::to_double(type, b));
    const bool is_near = aasm::is_float(type) && bound > 0 &&
                         std::abs(aasm::to_double(type, a) - aasm::to_double(type, b)) <= bound;
    if (a == b || is_near || (aasm::is_nan(type, a) && aasm::is_nan(type, b))) continue;
    FAIL("element " << k << " is " << aasm::to_text(type, a) << ", not " << aasm::to_text(type, b));
  }
}

}  // namespace catenc::test
