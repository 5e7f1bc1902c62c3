// Parses the statements of the Caten kernels in a text.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include "front/caten/conditions.h"
#include "front/caten/expressions.h"
#include "front/caten/kernel_order.h"
#include "front/caten/log.h"
#include "front/caten/syntax.h"
#include "front/caten/tokens.h"
#include "front/characters.h"
#include "front/limits.h"

namespace catenc::front::caten {
namespace {

struct Nesting {
  std::size_t blocks = 0;
  std::size_t loops = 0;
};

class Parser {
 public:
  explicit Parser(const std::shared_ptr<const aasm::Source>& source)
      : source_(source), in_(source) {}

  Kernels kernels() {
    Log log(source_);
    std::vector<Block> each;
    std::optional<std::size_t> start = log.next_kernel(byte_order_mark(source_->text));
    do {
      in_.move_to(start.value_or(source_->text.size()));
      if (!in_.at("{") && !at_loop()) in_.fail_expecting("'{' to open a kernel");
      statement(each.emplace_back(), {});
      start = log.next_kernel(in_.end());
    } while (start);
    if (log.is_from_caten()) each = in_running_order(std::move(each), source_);
    Block all;
    for (Block& kernel : each) std::ranges::move(kernel, std::back_inserter(all));
    return {std::move(all), std::move(log.remarks), has_c_operator_ && !log.is_from_caten()};
  }

 private:
  [[nodiscard]] bool at_loop() const { return in_.at("for") || in_.at("parallel") || in_.at("@"); }

  // Braces only group: a block that is no loop's or branch's body has no scope of its own.
  void statement(Block& statements, Nesting nesting) {
    if (++nesting.blocks > kMaxNesting)
      in_.fail(in_.next().offset, fmt::format("blocks nest at most {} deep", kMaxNesting));
    if (in_.accept("{")) {
      const std::size_t outer = declarations_.size();
      while (!in_.accept("}")) statement(statements, nesting);
      for (; declarations_.size() > outer; declarations_.pop_back())
        types_.erase(declarations_.back());
    } else if (at_loop()) {
      statements.push_back(loop(nesting));
    } else if (in_.at("if")) {
      statements.push_back(branch(nesting));
    } else {
      statements.push_back(assignment());
    }
  }

  Statement assignment() {
    Statement found{Statement::Kind::Assign, in_.next().offset};
    std::optional<DType> type = next_type(in_);
    if (type) {
      in_.take();
      found.declares = true;
      found.target = variable("the variable's name");
      declarations_.push_back(found.target.name.key);
      types_[found.target.name.key] = *type;
    } else {
      found.target = take_place(in_, "a statement or '}'");
      if (found.target.kind == Expression::Kind::Load) found.kind = Statement::Kind::Store;
      if (types_.contains(found.target.name.key)) type = types_.at(found.target.name.key);
    }
    if (!found.declares || !in_.at(";")) {
      in_.expect("=");
      found.value = take_expression(in_);
      each_part(found.value, [&](const Expression& part) {
        for (const Joint& joint : part.joints) has_c_operator_ |= !joint.infix->is_printed;
      });
    }
    in_.expect(";");
    if (!type) return found;
    Expression cast{.kind = Expression::Kind::Cast, .offset = found.offset, .type = *type};
    Expression whole{.kind = Expression::Kind::Chain, .offset = found.offset};
    cast.is_printed = found.value.is_printed;
    whole.operands.push_back(std::move(found.value));
    cast.operands.push_back(std::move(whole));
    found.value = std::move(cast);
    return found;
  }

  Expression variable(std::string_view expected) {
    Expression name = take_place(in_, expected);
    if (name.kind == Expression::Kind::Load) in_.fail(name.offset, "this takes no index");
    return name;
  }

  Statement branch(Nesting nesting) {
    Statement found{Statement::Kind::If, in_.take().offset};
    in_.expect("(");
    found.value = take_expression(in_);
    in_.expect(")");
    statement(found.body, nesting);
    if (in_.accept("else")) statement(found.otherwise, nesting);
    return found;
  }

  // What a loop is marked with is ignored, as in: @coincident for (...) [B0]
  Statement loop(Nesting nesting) {
    while (in_.accept("@")) variable("the loop's mark");
    in_.accept("parallel");
    Statement found{Statement::Kind::For, in_.next().offset};
    if (++nesting.loops > kMaxLoops)
      in_.fail(found.offset, fmt::format("loops nest at most {} deep", kMaxLoops));
    in_.expect("for");
    in_.expect("(");
    const std::optional<DType> type = next_type(in_);
    if (!type || !aasm::is_integer(*type)) in_.fail_expecting("an integer type");
    in_.take();
    found.type = *type;
    found.target = variable("the loop's variable");
    in_.expect("=");
    found.value = take_expression(in_);
    in_.expect(";");
    found.limits = limits(found.target.name);
    in_.expect(";");
    found.stride = stride(found.target.name);
    in_.expect(")");
    if (in_.accept("[")) {
      variable("the name of the loop's band");
      in_.expect("]");
    }
    statement(found.body, nesting);
    return found;
  }

  std::vector<Limit> limits(const Identifier& counter) {
    const std::size_t offset = in_.next().offset;
    std::optional<std::vector<Limit>> found = limits_of(take_expression(in_), counter.key);
    if (found) return std::move(*found);
    in_.fail(offset,
             fmt::format("a loop counts up, so its condition is {0}<LIMIT or {0}<=LIMIT, or "
                         "several of those in brackets, joined by and",
                         counter.spelling));
  }

  Expression stride(const Identifier& counter) {
    in_.expect(counter.key);
    has_c_operator_ |= in_.at("++");
    if (in_.at("++")) return {.offset = in_.take().offset, .bits = 1};
    in_.expect("+=");
    return take_expression(in_);
  }

  std::shared_ptr<const aasm::Source> source_;
  Tokens in_;
  std::vector<std::string> declarations_;  // in the blocks that are open
  std::map<std::string, DType> types_;
  bool has_c_operator_ = false;
};

}  // namespace

Kernels parse(const std::shared_ptr<const aasm::Source>& source) {
  require_source_size(*source, kMaxSourceBytes);
  return Parser(source).kernels();
}

}  // namespace catenc::front::caten
