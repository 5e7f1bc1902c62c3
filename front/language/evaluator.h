// Runs a syntax tree on symbolic tensors, which adds what it computes to the current trace.
// Functions are inlined. Its parts are in expressions.cpp, statements.cpp and control_flow.cpp.
#pragma once

#include "front/language/ending.h"
#include "front/language/scope.h"

namespace catenc::front::language {

// Expressions, blocks and calls that are under way at once.
inline constexpr std::size_t kMaxDepth = 600;

// What becomes of the paths through an `if` that may return. Tracing the rest of the function once
// for each path lets a variable differ between them in type or shape, or be a constant on each, but
// takes exponential time. Joining them merges the variables, as after any other `if`.
enum class Paths : std::uint8_t {
  JoinedIfAlike,  // only where no variable could tell them apart
  Joined,
};

class Evaluator {
 public:
  // `bindable` are the free names that the caller could have given a value.
  Evaluator(const Tree& tree, const Usage& usage, std::span<const std::string_view> bindable,
            Paths paths);

  [[nodiscard]] Scope& scope() const { return *scope_; }

  // Makes the defaults of this function that are lists of numbers the arrays that a caller would
  // pass.
  void pass_defaults(const syntax::Def& def) { passing_ = &def; }
  [[nodiscard]] bool has_passed_a_list() const { return has_passed_a_list_; }

  // How many more expressions and statements may be evaluated. Of two runs, the one with fewer left
  // got further.
  [[nodiscard]] std::size_t steps_left() const { return steps_left_; }

  // After an error: whether it came from a limit on size that joining every path might keep to.
  [[nodiscard]] bool should_join_paths() const;

  // Runs the top level, and gives what it returns.
  Object run_program();

  // Where errors and checks point from now on.
  void point_at(Offset offset) const;

 private:
  using Statements = std::span<const Statement>;

  // The continuation of a statement: what is left of the enclosing blocks, out to the end of the
  // function, or to that of an `if` whose paths are joined.
  struct Rest {
    Statements statements;
    const Rest* outer;
  };

  // Counts one level of recursion against kMaxDepth, and one step against the limit on inlining.
  class DepthGuard {
   public:
    DepthGuard(Evaluator& evaluator, Offset offset);
    DepthGuard(const DepthGuard&) = delete;
    DepthGuard& operator=(const DepthGuard&) = delete;
    ~DepthGuard() { --depth_; }

   private:
    std::size_t& depth_;
  };

  void spend(std::size_t steps);

  Object evaluate(const Expression& expression);
  Tensor truth_of(const Expression& condition);
  void append(const Expression& item, Objects& items);
  Object dict(const syntax::Dict& dict);
  Object arithmetic(const syntax::Chain& chain);
  Object comparison(const syntax::Chain& chain);
  Object logical(const syntax::Chain& chain);
  Object conditional(const syntax::Conditional& choice, Offset offset);
  Object postfix(const Expression& base, std::span<const syntax::Trailer> trailers);
  Object follow(const Object& object, const syntax::Trailer& trailer);
  Actuals actuals(const syntax::Trailer& trailer, Objects first = {});

  Ending run(Statements statements, const Rest* outer);
  Ending run_statement(const Statement& statement, const Rest& rest);
  Ending run_if(const Statement& statement, std::span<const syntax::Arm> arms, const Rest& rest);
  Ending run_to_end(Ending so_far, const Rest* rest);

  void discard(const Expression& expression);
  void assign(const Expression& target, const Object& value);
  void augment(const syntax::Augment& augment);
  void define(const syntax::Def& def);
  Object inline_call(const syntax::Def& def, std::shared_ptr<Scope> scope);
  void run_for(const Statement& statement, const syntax::For& loop);
  void run_while(const Statement& statement, const syntax::While& loop);

  const Tree& tree_;
  const Usage& usage_;
  std::span<const std::string_view> bindable_;
  std::shared_ptr<Scope> scope_;
  std::vector<const syntax::Def*> calls_;  // those under way
  const syntax::Def* passing_ = nullptr;
  bool has_passed_a_list_ = false;
  std::size_t depth_ = 0;
  std::size_t steps_left_;
  Paths paths_;
  bool has_kept_paths_apart_ = false;
  bool has_met_a_limit_ = false;
};

}  // namespace catenc::front::language
