// A module or a kernel runs from inside a transcript, a bug report or a log, whatever its name.
#include <catenc/program.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "support/catch.h"

namespace catenc {
namespace {

using Texts = std::vector<std::string>;

const std::string kPastedModule = R"(module @jit_f attributes {mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<i32> {jax.result_info = "a}"}) {
    %c = stablehlo.constant dense<7> : tensor<i32>  // not }

    return %c : tensor<i32>
  }
}
)";

const std::string kPastedKernel = R"({
  for (int i=0;(i<1);i+=1) {
    x = 3;
    x = (x+4);
    y[i] = x;
  }
}
)";

std::string with_each(std::string text, const std::string& old, const std::string& fresh) {
  for (std::size_t k = 0; (k = text.find(old, k)) != std::string::npos; k += fresh.size()) {
    text.replace(k, old.size(), fresh);
  }
  return text;
}

std::string in_margin(const std::string& text, const std::string& margin) {
  return margin + with_each(text, "\n", "\n" + margin) + "\n";
}

int value_of_pasted(const std::string& text, Syntax syntax = Syntax::Language) {
  return compile(text, syntax, {.backend = Backend::Interpreter})().item<std::int32_t>();
}

Error refusal_of_pasted(const std::string& text, Syntax syntax = Syntax::Language) {
  try {
    value_of_pasted(text, syntax);
  } catch (const Error& error) {
    return error;
  }
  FAIL("this ran:\n" << text);
  return Error("");
}

bool says(const Error& error, const std::string& part) {
  UNSCOPED_INFO(error.what());
  return std::string(error.what()).find(part) != std::string::npos;
}

Texts surroundings_of(const std::string& program) {
  const std::string bare = program.substr(0, program.size() - 1);
  return {
      program,
      "julia> @code_hlo seven()\n" + program + "\njulia> x = (; a = 1)\n",
      ">>> print(lowered.as_text())\n" + program + ">>> {'a': 1}\n{'a': 1}\n",
      "In [2]: f.compiler_ir()\nOut[2]: " + program + "\nIn [3]: ",
      "$ cat f.txt\n" + bare + "$ ",
      "CL-USER> (caten (f))\n" + program + "#<RUNTIME {1001}>\n{Tensor[float32] :shape (1)}\n",
      "\xEF\xBB\xBF# It’s slow\n\nIn `module { ... }`:\n```mlir\n" + program + "```\nWhy?\n",
      with_each("Steps:\n1. Run\n" + in_margin("~~~\n" + program + "~~~", "   "), "\n", "\r\n"),
      "```" + bare + "```",
      "On Monday, Ann wrote:\n" + in_margin("```\n" + program + "```", "> ") + "Thanks!",
      with_each(in_margin(program, "[12:00:9] "), "9]  ", "10]  "),
      "┌ Info: code\n" + in_margin(program, "│ ") + "└ @ Main\n",
      "\x1B[32mjulia> \x1B[0mf()\n" + with_each(program, "{", "\x1B[1;34m{\x1B[0m"),
      ">>> text = '''" + with_each(program, "\n", "\n... ") + "'''\n",
      program + "Look at\n```\nx = (x+4);\n%c = stablehlo.constant dense<7> : tensor<i32>\n```\n",
  };
}

TEST_CASE("a pasted module or kernel runs, whether or not its syntax is named") {
  for (const Syntax syntax : {Syntax::StableHlo, Syntax::Caten}) {
    for (const std::string& text :
         surroundings_of(syntax == Syntax::Caten ? kPastedKernel : kPastedModule)) {
      INFO(text);
      CHECK(value_of_pasted(text) == 7);
      CHECK(value_of_pasted(text, syntax) == 7);
    }
  }
}

TEST_CASE("an error in pasted text names the line that the user sees") {
  for (const std::string& program : {with_each(kPastedModule, "return %c", "return %oops"),
                                     with_each(kPastedKernel, "y[i] = x;", "y[i] = oops oops;")}) {
    for (const std::string& text : surroundings_of(program)) {
      INFO(text);
      const std::string before = text.substr(0, text.find("oops"));
      CHECK(refusal_of_pasted(text).line() == 1 + std::ranges::count(before, '\n'));
    }
  }
  const std::string wrong = with_each(kPastedModule, "return %c", "return %oops");
  CHECK(refusal_of_pasted(in_margin(wrong, "│ ")).column() == 14);
}

TEST_CASE("every form of a module is found") {
  const std::string escaped = with_each(kPastedModule, "\n", "\\n");
  const std::string functions = R"(func.func private @seven() -> tensor<i32> {
  %c = stablehlo.constant dense_resource<c> : tensor<i32>
  return %c : tensor<i32>
} loc(#loc1)
func.func @main() -> tensor<i32> {
  %c = call @seven() : () -> tensor<i32>
  return %c : tensor<i32>
}
#loc1 = loc("f.py":1:2)
{-# dialect_resources: { builtin: { c: "0x0400000007000000" } } #-}
)";
  const std::string generic = R"("builtin.module"() ({
  "func.func"() <{function_type = () -> tensor<i32>, sym_name = "main"}> ({
    %0 = "stablehlo.constant"() <{value = dense<7> : tensor<i32>}> : () -> tensor<i32>
    "func.return"(%0) : (tensor<i32>) -> ()
  }) : () -> ()
}) {mhlo.num_replicas = 1 : i32} : () -> ()
)";
  for (const std::string& text :
       Texts{"'" + escaped + "'\n", "'#loc = loc(\"x\")\\n" + escaped + "'\n", functions, generic,
             '"' + with_each(escaped, "\"", "\\\"") + "\"\n"}) {
    INFO(text);
    CHECK(value_of_pasted(">>> show(f)\n" + text + ">>> exit()") == 7);
  }
}

TEST_CASE("the kernels of one log run in turn, but two programs are refused") {
  const std::string header = "* (2/2) FUSED\n=====> Lowering to blueprint\n";
  CHECK(value_of_pasted("* (f)\n* (1/2) FIRST\n" + with_each(kPastedKernel, "3", "0") + header +
                        kPastedKernel + "* ") == 7);
  for (const Syntax syntax : {Syntax::StableHlo, Syntax::Caten}) {
    const std::string& program = syntax == Syntax::Caten ? kPastedKernel : kPastedModule;
    for (const std::string& between :
         Texts{"I expected:\n", "```\n```\n", "USER> (g)\n" + header}) {
      for (const Syntax named : {Syntax::Language, syntax}) {
        CHECK(says(refusal_of_pasted("I got:\n" + program + between + program, named), "line 2"));
      }
    }
  }
  CHECK(says(refusal_of_pasted(header + kPastedKernel + "Or:\n" + kPastedKernel), "line 3"));
  const std::string with_c = header + kPastedKernel + "[Code]:\nvoid f(int* y) {\n  y[0] = 7;\n}\n";
  CHECK(value_of_pasted(with_c, Syntax::Caten) == 7);
  CHECK(says(refusal_of_pasted(with_c + "USER> (g)\n" + with_c, Syntax::Caten), "line 3"));
  const std::string again = "=====> Optimized kernel\n" + with_each(kPastedKernel, "3", "0");
  CHECK(value_of_pasted(in_margin(header + kPastedKernel + again, "> ")) == 7);
  const std::string both = kPastedModule + "and\n" + kPastedKernel;
  CHECK(says(refusal_of_pasted(both), "both a module and a kernel"));
  CHECK(value_of_pasted(both, Syntax::StableHlo) == 7);
}

TEST_CASE("a pasted program that has lost a part does not run") {
  for (const std::string& program : {kPastedModule, kPastedKernel}) {
    for (std::size_t cut = 1; cut + 1 < program.size(); ++cut) {
      refusal_of_pasted("See:\n```\n" + program.substr(0, cut) + "\n```\nAnd }}");
      refusal_of_pasted("See:\n" + program.substr(cut));
    }
    refusal_of_pasted("See:\n" + program + "}\n");
  }
  refusal_of_pasted("See:\n" + with_each(kPastedKernel, "x = (x+4);", "..."));
  refusal_of_pasted("See:\n{\n  y[0] = 3;\n}\n  y[0] = 7;\n}\n");
  refusal_of_pasted("See:\n" + kPastedKernel + "{\n  y[0");
  refusal_of_pasted("See:\n{[0] = 1;}\n" + kPastedKernel);
}

TEST_CASE("a kernel that is laid out in another way is still one kernel") {
  const std::string loop = "for (int i=0;(i<1);i+=1)\n{\n  y[i] = x;\n}\n";
  CHECK(value_of_pasted("{x =\n3;\n" + loop + "x = 7;\n" + loop + "}", Syntax::Caten) == 7);
  CHECK(value_of_pasted("See:\n{\n" + with_each(loop + loop, "x", "7") + "}") == 7);
}

TEST_CASE("a program in the language keeps its meaning, and its errors") {
  const std::string documented = "\"\"\"\n" + kPastedModule + "\"\"\"\n";
  CHECK(value_of_pasted(documented + "i32(5)") == 5);
  CHECK(refusal_of_pasted(documented + "i32(5) +").line() == 10);
  CHECK(refusal_of_pasted(in_margin(kPastedKernel, "# ") + "i32(5) +").line() == 9);
  CHECK(refusal_of_pasted("{\n  'a': 1;\n}").line() == 2);
}

TEST_CASE("a text that cannot be placed is told how to name its syntax") {
  CHECK(says(refusal_of_pasted("%0 = stablehlo.negate %x : tensor<f32>"), ".mlir"));
  CHECK(says(refusal_of_pasted("for (int i=0;(i<2);i+=1) { y[i] = i; }"), ".blueprint"));
  CHECK(says(refusal_of_pasted("julia> f(\"\"\"\n" + kPastedModule + "\"\"\")"), ".mlir"));
  CHECK(says(refusal_of_pasted(kPastedModule + std::string(8'000'000, ' ')), ".mlir"));
  CHECK(says(refusal_of_pasted("HloModule jit_f, is_scheduled=true"), "not StableHLO"));
}

}  // namespace
}  // namespace catenc
