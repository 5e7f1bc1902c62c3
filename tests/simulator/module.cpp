#include "module.h"

#include <algorithm>

namespace catenc::simulator {
namespace {

std::vector<std::string> tokens_of(const std::string& text) {
  const auto in_word = [](char c) {
    return std::isalnum(c) != 0 || std::string_view("_.$%-").find(c) != std::string_view::npos;
  };
  std::vector<std::string> tokens;
  for (auto at = text.begin(); at != text.end();) {
    const auto start = at;
    at = *at == '/'     ? std::find(at, text.end(), '\n')
         : in_word(*at) ? std::find_if_not(at, text.end(), in_word)
                        : at + 1;
    if (*start != '/' && std::isspace(*start) == 0) tokens.emplace_back(start, at);
  }
  return tokens;
}

class Reader {
 public:
  Reader(const std::string& text, Module& module) : tokens_(tokens_of(text)), module_(module) {
    while (next_ < tokens_.size()) statement(take());
  }

 private:
  const std::string& take() { return tokens_.at(next_++); }
  bool accept(const char* token) {
    const bool found = tokens_.at(next_) == token;
    if (found) ++next_;
    return found;
  }
  void skip_past(const char* token) {
    while (take() != token) {
    }
  }

  void statement(const std::string& first) {
    if (first == "{" || first == "}" || first == ".visible") return;
    if (first == ".version" || first == ".target" || first == ".address_size") {
      take();
    } else if (first == ".reg" || first == ".pragma") {
      skip_past(";");
    } else if (first == ".entry") {
      entry();
    } else if (first == ".maxntid") {
      function_->most_threads = static_cast<unsigned>(std::stoul(take()));
      skip_past("{");
    } else if (first == ".global" || first == ".shared" || first == ".local") {
      variable(first == ".global"   ? Space::Global
               : first == ".shared" ? Space::Shared
                                    : Space::Local);
    } else if (accept(":")) {
      function_->constants[operand(first)] = function_->code.size();
    } else {
      instruction(first);
    }
  }

  void entry() {
    function_ = &module_.functions[take()];
    take();
    do {
      skip_past(".u64");
      function_->parameters.push_back(
          &(module_.variables[take()] = {Space::Parameter, sizeof(Bits)}));
    } while (take() == ",");
  }

  void variable(Space space) {
    skip_past(".b8");
    Variable& added = module_.variables[take()];
    take();
    added = {space, std::stoul(take())};
    take();
    if (space == Space::Global) added.global = std::make_unique<Region>(space, added.size);
    if (space == Space::Global)
      std::fill_n(added.global->bytes_at(added.global->address()), added.size, 0);
    if (accept("=")) {
      for (Bits at = added.global->address(); take() != "}"; ++at) {
        *added.global->bytes_at(at) = static_cast<unsigned char>(std::stoul(take()));
      }
    }
    take();
  }

  Register operand(const std::string& name) {
    const auto [known, is_new] =
        function_->registers.try_emplace(name, function_->registers.size());
    const Register own = known->second;
    if (!is_new) return own;
    if (name.starts_with("0f") || name.starts_with("0d")) {
      function_->constants[own] = std::stoull(name.substr(2), nullptr, 16);
    } else if (std::isdigit(name[0]) != 0 || name[0] == '-') {
      function_->constants[own] = std::stoull(name, nullptr, 0);
    } else if (module_.variables.contains(name)) {
      function_->variables[&module_.variables.at(name)] = own;
    }
    return own;
  }

  void instruction(const std::string& first) {
    const bool is_guarded = first == "@";
    const bool is_negated = is_guarded && accept("!");
    const std::optional<Register> guard =
        is_guarded ? std::optional(operand(take())) : std::nullopt;
    Instruction added = decode(is_guarded ? take() : first);
    added.guard = guard;
    added.guard_is_negated = is_negated;
    for (std::string token = take(); token != ";"; token = take()) {
      if (token == "+") {
        added.offset = std::stoll(take());
      } else if (token == "{" && added.kind == Instruction::Kind::Compute) {
        added.kind = added.operands.empty() ? Instruction::Kind::Unpack : Instruction::Kind::Pack;
      } else if (token.find_first_of(",[]{}") == std::string::npos) {
        added.operands.push_back(operand(token));
      }
    }
    function_->code.push_back(std::move(added));
  }

  std::vector<std::string> tokens_;
  std::size_t next_ = 0;
  Module& module_;
  Function* function_ = nullptr;
};

}  // namespace

std::unique_ptr<Module> read_ptx(const std::string& text) {
  auto module = std::make_unique<Module>();
  const Reader reader(text, *module);
  return module;
}

}  // namespace catenc::simulator
