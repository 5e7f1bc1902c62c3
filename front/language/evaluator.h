// Runs syntax trees on symbolic tensors, which adds what they compute to the current trace.
// Functions are inlined. Its parts are in expressions.cpp, calls.cpp, statements.cpp, edits.cpp,
// branches.cpp and loops.cpp.
#pragma once

#include "front/language/copies.h"
#include "front/language/ending.h"
#include "front/language/loop_variables.h"
#include "front/language/scope.h"
#include "front/setting.h"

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
  Evaluator(std::span<const std::string_view> bindable, Paths paths);

  // The scope of a text's top level, which lasts as long as this does. The first is the current
  // one.
  Scope& add_top_level(const Unit& unit);

  // The function whose parameters the option `grad` names, if they are left to their defaults.
  void set_main(const syntax::Def& def) { main_ = &def; }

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

  // The function, as if it had been defined in `home` with these defaults, one for each formal.
  Function function_of(const syntax::Def& def, const Scope& home, Objects defaults);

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

  [[nodiscard]] const Unit& unit() const { return *scope_->unit; }
  [[nodiscard]] Merging merging() { return {heap_, unit().is_python}; }
  void spend(std::size_t steps);

  // The first may give a Maybe, for what can take None. The second fails the call there.
  Object evaluate_or_none(const Expression& expression);
  Object evaluate(const Expression& expression);
  Tensor truth_of(const Expression& condition);
  Tensor truth_of(const Object& value) const;
  void append(const Expression& item, Objects& items);
  Object dict(const syntax::Dict& dict);
  Object arithmetic(const syntax::Chain& chain);
  Object comparison(const syntax::Chain& chain);
  Object logical(const syntax::Chain& chain);
  Object conditional(const syntax::Conditional& choice, Offset offset);

  Object postfix(const Expression& base, std::span<const syntax::Trailer> trailers);
  Object follow(const Object& object, const syntax::Trailer& trailer);
  Object call_with(const Object& callee, const syntax::Trailer& trailer, Objects first = {});
  Object instance_of(const Dict& type, Actuals given);
  Actuals actuals(const syntax::Trailer& trailer, Objects first = {});
  Object noting_copy(Object chosen, std::span<const Object> sources);
  Function define(const syntax::Def& def);
  Object inline_call(const syntax::Def& def, Scope& scope);

  Ending run(Statements statements, const Rest* outer);
  Ending run_statement(const Statement& statement, const Rest& rest);
  void discard(const Expression& expression);
  void assign(const Expression& target, const Object& value);
  void augment(const syntax::Augment& augment);

  // Each takes a list, a dict or an object.
  void prepare_change(const Object& x);
  void change(const Object& x, const Object& changed);
  Object container_of(const syntax::Postfix& target);
  void assign_item(const Object& container, const Object& index, const Object& value);
  void assign_attribute(const Object& object, std::string_view name, const Object& value);
  void extend(const Object& list, const Object& given);
  Object popped(const Object& list, const Object& index);
  [[nodiscard]] bool changes(const Object& x, std::string_view method) const;
  Object edit(const Object& object, std::string_view method, const Actuals& given);
  Object shuffle_list(const Object& shuffle, Actuals given);

  void branch(
      const Tensor& condition, const std::function<void()>& if_true,
      const std::function<void()>& if_false = [] {});
  std::optional<Object> only_if(const Tensor& condition, const std::function<Object()>& then);
  Ending run_if(const Statement& statement, std::span<const syntax::Arm> arms, const Rest& rest);
  Ending run_to_end(Ending so_far, const Rest* rest);
  // Runs a part of the statement where the condition holds.
  void run_guarded(const Statement& statement, const Tensor& condition,
                   const std::function<void()>& part);

  void run_loop(const Statement& statement, const syntax::Loop& loop);
  // The advice is given if that makes the program long.
  void unroll(const Statement& statement, const syntax::Loop& loop, Objects items,
              std::string_view advice);
  void trace_loop(const Statement& statement, const syntax::Loop& loop,
                  const std::optional<Iterable>& items);
  [[nodiscard]] Tensor goes_on(const syntax::Loop& loop) const;
  StepCount guess_steps(const syntax::Loop& loop);

  std::span<const std::string_view> bindable_;
  Scope* scope_ = nullptr;
  // Those of top levels, and of calls that have defined a function, which may outlive the call.
  std::vector<std::unique_ptr<Scope>> kept_scopes_;
  std::vector<const Scope*> live_scopes_;  // of the first top level, and of the calls under way
  std::vector<const syntax::Def*> calls_;  // those under way
  Heap heap_;
  Copies copies_;
  // What is older than this is Python's, or is shared by the elements of the innermost vmap.
  Identity first_identity_ = new_identity();
  std::size_t vmap_serial_ = 0;    // tells one vmap from another
  LoopVariables* loop_ = nullptr;  // the innermost
  const syntax::Def* main_ = nullptr;
  const syntax::Def* passing_ = nullptr;
  bool has_passed_a_list_ = false;
  std::size_t depth_ = 0;
  std::size_t steps_left_;
  Paths paths_;
  bool has_kept_paths_apart_ = false;
  bool has_met_a_limit_ = false;
};

}  // namespace catenc::front::language
