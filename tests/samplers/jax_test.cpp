// jax.* against values from JAX 0.10.2 on x86-64, in tests/data/jax_random.jsonl.
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "aasm/graph/types.h"
#include "draws.h"
#include "support/catch.h"
#include "support/paths.h"

using namespace catenc;
using namespace catenc::test;
using nlohmann::json;

namespace {

std::string key_text(const json& row) {
  std::string key = "jax.key(" + row["seed"].dump() + (row["x64"] ? ", x64=True)" : ")");
  for (const json& step : row["derive"]) {
    key = "jax." + step[0].get<std::string>() + "(" + key + ", " + step[1].dump() + ")";
    if (step.size() == 3) key += "[" + step[2].dump() + "]";
  }
  return key;
}

std::string call_text(const json& row) {
  const std::string function = row["fn"];
  const json& arguments = row["args"];
  if (function == "key_data") return "jax.key_data(key)";
  if (function == "split") return "jax.key_data(jax.split(key, " + arguments["num"].dump() + "))";
  if (function == "permutation") return "jax.permutation(key, " + arguments["n"].dump() + ")";

  std::string text = "jax." + function + "(key, shape=(";
  for (const json& extent : row["shape"]) text += extent.dump() + ", ";
  text += ")";
  for (const auto& [name, value] : arguments.items()) {
    if (name.ends_with("_dtype")) continue;
    const std::string type = arguments.value(name + "_dtype", "");
    text += ", " + name + "=" +
            (type.empty() ? value.dump() : "array(" + value.dump() + ", dtype=" + type + ")");
  }
  const bool typed = function != "bernoulli" && function != "categorical";
  return text + (typed ? ", dtype=" + row["dtype"].get<std::string>() : "") + ")";
}

aasm::Bits hexadecimal(const json& text) {
  return std::stoull(text.get<std::string>(), nullptr, 16);
}

void check_row(const json& row, Backend backend) {
  const std::string text = "key = " + key_text(row) + "\njax.key_data(key), " + call_text(row);
  CAPTURE(row["name"], text);
  const Results results = compile(text, {.backend = backend})();
  CHECK(results[0].to_vector<aasm::Bits>() ==
        std::vector{hexadecimal(row["key"][0]), hexadecimal(row["key"][1])});

  const Array got = results[1];
  const DType type = got.dtype();
  REQUIRE(std::string(aasm::name(type)) == row["dtype"].get<std::string>());
  REQUIRE(got.shape() == row["shape"].get<Array::Extents>());
  const json& match = row["match"];
  std::int64_t wrong = 0;
  for (std::int64_t k = 0; k < got.size(); ++k) {
    const aasm::Bits mine = aasm::read_element(type, got.bytes(), k);
    const aasm::Bits theirs = hexadecimal(row["bits"][static_cast<std::size_t>(k)]);
    const double want = aasm::to_double(type, theirs);
    const bool same = match == "exact" ? mine == theirs
                                       : std::abs(aasm::to_double(type, mine) - want) <=
                                             match["atol"].get<double>() +
                                                 match["rtol"].get<double>() * std::abs(want);
    wrong += same ? 0 : 1;
  }
  CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("every recorded case of jax.random is matched") {
  std::istringstream lines(read_file(source_path("tests/data/jax_random.jsonl")));
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    const json row = json::parse(line);
    check_row(row, Backend::Interpreter);
    if (count % 6 == 0) check_row(row, Backend::Llvm);
  }
  CHECK(count == 149);
}

TEST_CASE("a key made with x64 gives JAX's 64-bit default types, and so do its children") {
  const Results results = interpreted(
      "a, b = jax.split(jax.fold_in(jax.key(1, x64=True), 2))\n"
      "jax.normal(a), jax.bits(b), jax.randint(a, (), 0, 9), jax.normal(jax.key(1))")();
  CHECK(results[0].dtype() == DType::F64);
  CHECK(results[1].dtype() == DType::U64);
  CHECK(results[2].dtype() == DType::I64);
  CHECK(results[3].dtype() == DType::F32);
}

TEST_CASE("shapes of keys, other axes and tensors to shuffle are as in JAX") {
  const auto from = [](const std::string& text) { return numbers_of("k = jax.key(5); " + text); };
  CHECK(from("jax.split(k, (2, 3))") == from("jax.split(k, 6)"));
  CHECK(from("jax.categorical(k, sin(f32(arange(6))).reshape(3, 2), axis=0, shape=(4, 2))") ==
        Reals{1, 0, 1, 1, 1, 0, 1, 1});
  CHECK(from("jax.permutation(k, arange(10).reshape(2, 5), axis=1)") ==
        Reals{0, 2, 4, 1, 3, 5, 7, 9, 6, 8});
}
