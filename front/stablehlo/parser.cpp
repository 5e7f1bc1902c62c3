#include "front/stablehlo/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "front/stablehlo/attribute_parser.h"
#include "front/stablehlo/pretty_attributes.h"
#include "front/stablehlo/refusals.h"

namespace catenc::front::stablehlo {
namespace {

// `%name`, or `%name:count` for several results.
struct Definition {
  std::string_view name;
  std::size_t offset = 0;
  std::size_t count = 1;
};

struct Argument {
  Definition definition;
  Type type;
};
using Arguments = std::vector<Argument>;

bool is_terminator(std::string_view name) {
  return name == "func.return" || name == "stablehlo.return";
}

class Parser {
 public:
  Parser(std::shared_ptr<const aasm::Source> source,
         const std::function<bool(std::string_view)>& is_supported)
      : scanner_(std::move(source)), is_supported_(&is_supported) {}

  Functions run() {
    while (!scanner_.at_end()) {
      if (scanner_.peek() == '#') {
        skip_alias();
      } else if (scanner_.peek() == '{') {
        scanner_.skip_group();  // {-# resources #-}, which the constants that name them have read
      } else {
        declaration();
      }
    }
    if (!functions_.contains("main")) {
      scanner_.fail(0, "the module has no function @main");
    }
    return std::move(functions_);
  }

 private:
  struct OperationName {
    std::string_view text;
    std::size_t offset;
    bool is_generic;
  };

  OperationName operation_name() {
    const std::size_t offset = scanner_.offset();
    if (scanner_.peek() == '"') return {scanner_.string(), offset, true};
    if (!scanner_.at_word()) scanner_.unexpected("an operation");
    const std::string_view word = scanner_.word();
    if (scanner_.at_end()) scanner_.unexpected(fmt::format("the rest of '{}'", word));
    if (word == "module") return {"builtin.module", offset, false};
    if (word == "call") return {"func.call", offset, false};
    if (word == "return") return {"func.return", offset, false};
    return {word, offset, false};
  }

  void descend() {
    if (++depth_ > kMaxNesting) {
      scanner_.fail(scanner_.offset(), fmt::format("regions nest more than {} deep", kMaxNesting));
    }
  }

  void skip_alias() {
    Attributes dropped;
    const std::string_view name = scanner_.name('#');
    scanner_.expect("=");
    parse_attribute(scanner_, name, dropped);
  }

  void skip_attributes_clause() {
    if (scanner_.accept_word("attributes")) scanner_.skip_group();
  }

  // Everything that stands outside functions.
  void declaration() {
    const OperationName name = operation_name();
    const std::string_view outer = scanner_.enter(name.text);
    if (name.text != "builtin.module" && name.text != "func.func" && name.text != "sdy.mesh") {
      scanner_.fail(name.offset, "expected a module or a func.func");
    }
    types_.clear();
    if (name.is_generic) {
      generic_declaration(name);
    } else if (name.text == "builtin.module") {
      if (scanner_.peek() == '@') scanner_.name('@');
      skip_attributes_clause();
      module_body();
    } else if (name.text == "func.func") {
      pretty_function(name.offset);
    } else {
      scanner_.name('@');
      scanner_.expect("=");
      scanner_.skip_group();
      if (scanner_.peek() == '{') scanner_.skip_group();
    }
    scanner_.skip_location();
    scanner_.enter(outer);
  }

  void module_body() {
    descend();
    scanner_.expect("{");
    while (!scanner_.accept("}")) {
      if (scanner_.at_end()) scanner_.unexpected("'}'");
      declaration();
    }
    --depth_;
  }

  void generic_declaration(const OperationName& name) {
    Operation operation = generic(name);
    if (name.text != "func.func") return;
    const auto& symbol = operation.attributes["sym_name"].items;
    if (symbol.size() != 1 || operation.regions.size() != 1) {
      scanner_.fail(name.offset, "a function needs a sym_name and one region");
    }
    add_function(symbol[0], name.offset, std::move(operation.regions[0]));
  }

  void pretty_function(std::size_t offset) {
    if (!scanner_.accept_word("public")) scanner_.accept_word("private");
    const std::string_view name = scanner_.name('@');
    const Arguments parameters = arguments();
    const std::vector<Type> results =
        scanner_.accept("->") ? parse_types(scanner_) : std::vector<Type>{};
    skip_attributes_clause();
    Region body = region(parameters);
    require_types(body.returned, results, offset, "result");
    add_function(name, offset, std::move(body));
  }

  void add_function(std::string_view name, std::size_t offset, Region body) {
    if (!functions_.emplace(name, Function{offset, std::move(body), types_.size()}).second) {
      scanner_.fail(offset, fmt::format("@{} is defined twice", name));
    }
  }

  Definition definition() {
    const std::size_t offset = scanner_.offset();
    return {scanner_.name('%'), offset};
  }

  Arguments arguments() {
    Arguments found;
    scanner_.expect("(");
    scanner_.list(")", [&] {
      const Definition name = definition();
      scanner_.expect(":");
      found.push_back({name, parse_type(scanner_)});
      if (scanner_.peek() == '{') scanner_.skip_group();
      scanner_.skip_location();
    });
    return found;
  }

  void define(const Definition& definition, Slot first) {
    if (!visible_.emplace(definition.name, std::pair(first, definition.count)).second) {
      scanner_.fail(definition.offset, fmt::format("%{} is defined twice", definition.name));
    }
    scope_.push_back(definition.name);
  }

  Slot use() {
    const Definition name = definition();
    const std::size_t member =
        scanner_.accept("#") ? to_unsigned(scanner_.digits()).value_or(SIZE_MAX) : 0;
    if (scanner_.at_end()) scanner_.unexpected("the rest of the operation");
    const auto found = visible_.find(name.name);
    if (found == visible_.end()) {
      scanner_.fail(name.offset, fmt::format("%{} is not defined", name.name));
    }
    const auto [first, count] = found->second;
    if (member >= count) {
      scanner_.fail(name.offset, fmt::format("%{} has only {} results", name.name, count));
    }
    return first + member;
  }

  void require_types(const std::vector<Slot>& slots, const std::vector<Type>& stated,
                     std::size_t offset, std::string_view what) const {
    if (slots.size() != stated.size()) {
      scanner_.fail(offset, fmt::format("there are {} {}s, but {} types are stated", slots.size(),
                                        what, stated.size()));
    }
    for (std::size_t k = 0; k < slots.size(); ++k) {
      if (types_[slots[k]] == stated[k]) continue;
      scanner_.fail(offset, fmt::format("{} {} is a {}, but {} is stated", what, k,
                                        to_text(types_[slots[k]]), to_text(stated[k])));
    }
  }

  // The pretty form gives the arguments before the region, and the generic form inside it.
  Region region(Arguments parameters = {}) {
    descend();
    scanner_.expect("{");
    if (scanner_.peek() == '^') {
      scanner_.name('^');
      if (scanner_.peek() == '(') parameters = arguments();
      scanner_.expect(":");
    }
    const std::size_t outer_scope = scope_.size();
    Region parsed{types_.size()};
    for (const auto& [name, type] : parameters) {
      define(name, types_.size());
      types_.push_back(type);
      parsed.arguments.push_back(type);
    }
    do {
      if (scanner_.peek() == '}') scanner_.unexpected("a return");
      parsed.operations.push_back(statement());
    } while (!is_terminator(parsed.operations.back().name));
    parsed.returned = std::move(parsed.operations.back().operands);
    parsed.operations.pop_back();
    scanner_.expect("}");
    for (; scope_.size() > outer_scope; scope_.pop_back()) visible_.erase(scope_.back());
    --depth_;
    return parsed;
  }

  std::vector<Definition> result_names() {
    std::vector<Definition> names;
    if (scanner_.peek() != '%') return names;
    scanner_.list("=", [&] {
      names.push_back(definition());
      if (scanner_.accept(":")) {
        names.back().count =
            std::min<std::size_t>(to_unsigned(scanner_.digits()).value_or(0), UINT32_MAX);
      }
    });
    return names;
  }

  Operation statement() {
    const std::vector<Definition> names = result_names();
    const OperationName name = operation_name();
    const std::string_view outer = scanner_.enter(name.text);
    if (!is_terminator(name.text) && !(*is_supported_)(name.text)) {
      scanner_.fail(name.offset, "this operation is not supported" + advice_on(name.text));
    }
    if (++operations_ > kMaxInlined) {
      scanner_.fail(name.offset,
                    fmt::format("the module is too large: it has over {} operations", kMaxInlined));
    }
    Operation operation = name.is_generic ? generic(name) : pretty(name);
    scanner_.skip_location();
    if (scanner_.at_end()) scanner_.unexpected("the rest of the function");

    operation.first_result = types_.size();
    Slot next = types_.size();
    for (const Definition& result : names) {
      define(result, next);
      next += result.count;
    }
    types_.insert(types_.end(), operation.results.begin(), operation.results.end());
    if (!names.empty() && next != types_.size()) {
      scanner_.fail(name.offset,
                    fmt::format("it has {} results, but {} are named", operation.results.size(),
                                next - operation.first_result));
    }
    scanner_.enter(outer);
    return operation;
  }

  void properties(Operation& operation) {
    if (!scanner_.accept("<")) return;
    parse_dictionary(scanner_, operation.attributes);
    scanner_.expect(">");
  }

  Operation generic(const OperationName& name) {
    Operation operation{name.text, name.offset};
    scanner_.expect("(");
    scanner_.list(")", [&] { operation.operands.push_back(use()); });
    properties(operation);
    if (scanner_.accept("(")) {
      scanner_.list(")", [&] {
        if (name.text == "builtin.module" && depth_ == 0) return module_body();
        operation.regions.push_back(region());
      });
    }
    parse_dictionary(scanner_, operation.attributes);
    signature(operation);
    return operation;
  }

  Operation pretty(const OperationName& name) {
    Operation operation{name.text, name.offset};
    if (name.text == "stablehlo.constant" || name.text == "chlo.constant") {
      parse_dictionary(scanner_, operation.attributes);
      const std::optional<Dense>& value = operation.attributes["value"].dense =
          parse_dense(scanner_);
      if (!value) scanner_.unexpected("a dense constant");
      operation.results = {value->type};
    } else if (name.text == "stablehlo.while") {
      pretty_while(operation);
    } else if (name.text == "stablehlo.reduce") {
      pretty_reduce(operation);
    } else if (!is_terminator(name.text) || scanner_.peek() == '%') {
      pretty_operands(operation);
      properties(operation);
      parse_dictionary(scanner_, operation.attributes);
      signature(operation);
    }
    return operation;
  }

  // What most operations look like: operands and attributes, perhaps after a name or in brackets.
  void pretty_operands(Operation& operation) {
    if (operation.name == "stablehlo.composite") scanner_.string();
    if (scanner_.peek() == '@') {
      const std::string_view key = operation.name == "func.call"      ? "callee"
                                   : operation.name == "enzyme.batch" ? "fn"
                                                                      : "call_target_name";
      parse_attribute(scanner_, key, operation.attributes);
    }
    const auto item = [&] {
      if (scanner_.at_word()) return parse_pretty_attribute(scanner_, operation);
      operation.operands.push_back(use());
      if (scanner_.peek() == '[') parse_slice_ranges(scanner_, operation);
      if (scanner_.peek() == '<') scanner_.skip_group();  // a sharding
    };
    if (scanner_.accept("(")) {
      scanner_.list(")", item);
      if (operation.name != "stablehlo.convolution") return;
    }
    if (scanner_.peek() == '{' || scanner_.peek() == ':') return;
    do {
      item();
    } while (scanner_.accept(","));
  }

  std::vector<Type> bare_types() {
    std::vector<Type> types;
    do {
      types.push_back(parse_type(scanner_));
    } while (scanner_.accept(","));
    return types;
  }

  // `: operands -> results`, or a short form that leaves out the types which are the same.
  void signature(Operation& operation) {
    scanner_.expect(":");
    const bool is_functional = scanner_.peek() == '(';
    std::vector<Type> stated = is_functional ? parse_types(scanner_) : bare_types();
    if (scanner_.at_end()) scanner_.unexpected("the rest of the function");
    if (is_functional || scanner_.peek() == '-') {
      scanner_.expect("->");
      operation.results = parse_types(scanner_);
    } else if (operation.name == "stablehlo.optimization_barrier") {
      operation.results = stated;
    } else if (!is_terminator(operation.name)) {
      operation.results = {stated.back()};
      stated.resize(operation.operands.size(), operation.results[0]);
    }
    require_types(operation.operands, stated, operation.offset, "operand");
  }

  void pretty_while(Operation& operation) {
    Arguments state;
    scanner_.expect("(");
    scanner_.list(")", [&] {
      const Definition name = definition();
      scanner_.expect("=");
      operation.operands.push_back(use());
      state.push_back({name, types_[operation.operands.back()]});
    });
    if (scanner_.accept(":")) operation.results = bare_types();
    skip_attributes_clause();
    for (const std::string_view keyword : {"cond", "do"}) {
      scanner_.expect_word(keyword);
      operation.regions.push_back(region(state));
    }
    require_types(operation.operands, operation.results, operation.offset, "operand");
  }

  void pretty_reduce(Operation& operation) {
    std::vector<Slot> inits;
    do {
      scanner_.expect("(");
      operation.operands.push_back(use());
      scanner_.expect_word("init");
      scanner_.expect(":");
      inits.push_back(use());
      scanner_.expect(")");
    } while (scanner_.accept(","));
    operation.operands.insert(operation.operands.end(), inits.begin(), inits.end());
    const bool is_short = scanner_.accept_word("applies");
    if (is_short) operation.regions.push_back(region_applying(operation_name(), inits[0]));
    scanner_.expect_word("across");
    parse_pretty_attribute(scanner_, operation);
    parse_dictionary(scanner_, operation.attributes);
    signature(operation);
    if (is_short) return;

    // The arguments come in pairs, and the block takes all the first ones first.
    scanner_.expect_word("reducer");
    Arguments parameters(2 * inits.size());
    for (std::size_t k = 0; k < inits.size(); ++k) {
      const std::size_t offset = scanner_.offset();
      const Arguments pair = arguments();
      if (pair.size() != 2) scanner_.fail(offset, "a reducer's arguments come in pairs");
      parameters[k] = pair[0];
      parameters[inits.size() + k] = pair[1];
    }
    operation.regions.push_back(region(parameters));
  }

  Region region_applying(const OperationName& name, Slot init) {
    if (!(*is_supported_)(name.text)) {
      scanner_.fail(name.offset, fmt::format("{} is not supported", name.text));
    }
    const Type type = types_[init];
    const Slot first = types_.size();
    types_.insert(types_.end(), 3, type);
    const Operation operation{name.text, name.offset, {first, first + 1}, first + 2, {type}};
    return {first, {type, type}, {operation}, {first + 2}};
  }

  Scanner scanner_;
  const std::function<bool(std::string_view)>* is_supported_;
  Functions functions_;
  std::size_t depth_ = 0;
  std::size_t operations_ = 0;

  // Of the function being read.
  std::vector<Type> types_;                                           // by slot
  std::map<std::string_view, std::pair<Slot, std::size_t>> visible_;  // first slot and count
  std::vector<std::string_view> scope_;                               // the same, in order
};

}  // namespace

Functions parse(std::shared_ptr<const aasm::Source> source,
                const std::function<bool(std::string_view)>& is_supported) {
  return Parser(std::move(source), is_supported).run();
}

}  // namespace catenc::front::stablehlo
