#include <filesystem>
#include <sstream>

#include "modules.h"
#include "support/paths.h"

using namespace catenc;
using namespace catenc::test;

namespace {

Tolerance tolerance_of(const std::string& match) {
  if (match == "exact") return {};
  const auto field = [&](const char* key) { return std::stod(match.substr(match.find(key) + 6)); };
  return {field("rtol\":"), field("atol\":")};
}

// Returns how many of the folder's modules begin with the prefix.
int check_modules(const std::string& folder, const std::string& prefix, Backend backend) {
  std::istringstream manifest(read_file(folder + "manifest.tsv"));
  std::string name;
  std::getline(manifest, name);
  std::string match;
  int count = 0;
  for (std::size_t inputs = 0, outputs = 0; manifest >> name >> inputs >> outputs >> match;) {
    if (!name.starts_with(prefix)) continue;
    INFO(name);
    const std::string stem = folder + name;
    const auto array = [&](const std::string& kind, std::size_t k) {
      return Array::load(stem + (kind + std::to_string(k) + ".npy"));
    };
    Arguments arguments;
    for (std::size_t k = 0; k < inputs; ++k) arguments.emplace_back(array(".in", k));
    const Results results = run_module(read_file(stem + ".mlir"), arguments, on(backend));
    REQUIRE(results.size() == outputs);
    for (std::size_t k = 0; k < outputs; ++k) {
      check_close(results[k], array(".out", k), tolerance_of(match));
    }
    ++count;
  }
  return count;
}

std::string module_text(const std::string& name) {
  return read_file(source_path("tests/data/stablehlo/" + name + ".mlir"));
}

std::vector<std::string> remarks_of(const std::string& text, const Arguments& arguments = {}) {
  std::vector<std::string> remarks;
  Options options = on(Backend::Interpreter);
  options.remark = [&](const std::string& remark) { remarks.push_back(remark); };
  run_module(text, arguments, options);
  return remarks;
}

Array key() { return Array::of<std::uint32_t>({0, 42}); }

}  // namespace

TEST_CASE("JAX's modules and rng_bit_generator give XLA's results") {
  const Backend backend = GENERATE(Backend::Interpreter, Backend::Llvm);
  CHECK(check_modules(source_path("tests/data/stablehlo/"), "", backend) == 30);
}

TEST_CASE("Reactant's modules give XLA's results, each in one kernel") {
  const std::string folder = source_path("../shared/conformance/stablehlo/");
  if (!std::filesystem::exists(folder)) {
    WARN("SKIPPED: Reactant's modules are not distributed with catenc");
    return;
  }
  CHECK(check_modules(folder, "reactant", Backend::Interpreter) == 2);
  CHECK(check_modules(folder, "reactant", Backend::Llvm) == 2);
  for (const std::string form : {"optimized", "unoptimized"}) {
    const std::string path = folder + "reactant_randn_" + form + ".mlir";
    CHECK(occurrences("* (1/1) ",
                      stage_of(driver::Stage::Blueprint, read_file(path), Syntax::StableHlo)) == 1);
  }
}

TEST_CASE("a loop that folds its counter into a key is one kernel") {
  const std::string blueprint =
      stage_of(driver::Stage::Blueprint, module_text("jax_random_walk_fori"), Syntax::StableHlo,
               {key(), 100});
  CHECK(occurrences("* (1/1) ", blueprint) == 1);
}

TEST_CASE("JAX's European option is one pass that stores none of its million paths") {
  std::string text = module_text("jax_european_option");
  for (const auto& [few, many] : {std::pair("<4096x", "<1000000x"), {"4.096000e+03", "1.0e6"}}) {
    for (auto at = text.find(few); at != std::string::npos; at = text.find(few, at)) {
      text.replace(at, std::string_view(few).size(), many);
    }
  }
  const std::string blueprint =
      stage_of(driver::Stage::Blueprint, text, Syntax::StableHlo, {key(), 100, 100, 0.05, 0.2});
  CHECK(occurrences("* (1/1) ", blueprint) == 1);
  // The only temporaries are the partial sums that threads share.
  CHECK(occurrences("double *tmp", blueprint) > 0);
  CHECK(occurrences("double *tmp", blueprint) == occurrences("*tmp", blueprint));
}

TEST_CASE("JAX's rolled cipher folds to twenty rotations by constants") {
  const std::string folded =
      stage_of(driver::Stage::Folded, module_text("jax_uniform"), Syntax::StableHlo, {key()});
  CHECK(occurrences("= rotl", folded) == 20);
  CHECK(occurrences("= loop", folded) + occurrences("= table", folded) == 0);
}

TEST_CASE("a constant generator state gets one remark, and an argument none") {
  const std::vector<std::string> remarks = remarks_of(module_text("rbg_default_u64"));
  REQUIRE(remarks.size() == 1);
  CHECK(remarks[0].starts_with("<text>:4: the generator's state is a constant"));
  CHECK(remarks_of(module_text("rbg_threefry_u64"), {Array::of<std::uint64_t>({1, 2})}).empty());

  std::string text = module_text("jax_uniform");
  CHECK(remarks_of(text, {key()}).empty());
  const std::string use = "sdy.sharding_constraint %arg0 <@empty_mesh, [{}]>";
  text.replace(text.find(use), use.size(), "stablehlo.constant dense<[0, 42]>");
  CHECK(remarks_of(text, {key()}).size() == 1);
}

TEST_CASE("a module that is cut anywhere gives an error with a place") {
  const std::string text = module_text("jax_rbg_uniform");
  for (std::size_t size = 0; size < text.rfind('}'); ++size) {
    try {
      (void)compile(text.substr(0, size), Syntax::StableHlo);
      FAIL("no error at " << size);
    } catch (const Error& error) {
      if (error.line() < 1 || error.column() < 1) FAIL(error.what());
    }
  }
  CHECK_NOTHROW(compile(text, Syntax::StableHlo));
}
