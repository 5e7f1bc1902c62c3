#include "driver/estimator.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>
#include <string>
#include <utility>

#include "aasm/graph/types.h"
#include "driver/binding.h"
#include "runtime/array/memory.h"
#include "runtime/array/strided.h"
#include "runtime/system/float_mode.h"

namespace catenc::driver {
namespace {

// The arguments that a program writes to, with what they held at first.
class WrittenArguments {
 public:
  WrittenArguments(const Binding& binding, std::span<const std::size_t> updated) {
    binding.check_writes(updated, {});
    for (const std::size_t input : updated) {
      const Array& array = binding.array(input);
      if (array.gpu()) {
        throw Error(fmt::format(
            "the program writes to '{}', which is on a GPU, but each call of an estimate needs "
            "the same arguments; write to a copy of it",
            binding.inputs()[input].name));
      }
      arrays_.emplace_back(array.copy(), array);
    }
  }
  WrittenArguments(const WrittenArguments&) = delete;
  WrittenArguments& operator=(const WrittenArguments&) = delete;
  ~WrittenArguments() { restore(); }

  void restore() const {
    for (const auto& [saved, array] : arrays_) runtime::copy_elements(saved, array);
  }

 private:
  std::vector<std::pair<Array, Array>> arrays_;
};

// To two digits, as in 210 or 1.9e+16.
std::string rough_text(double number) {
  const double unit = std::pow(10.0, std::floor(std::log10(std::max(number, 10.0))) - 1);
  return fmt::format("{:g}", std::isfinite(number) ? std::round(number / unit) * unit : number);
}

std::string duration_text(std::chrono::duration<double> time) {
  const double hours = time / std::chrono::hours(1);
  if (hours < 2) return fmt::format("{:.0f} minutes", hours * 60);
  if (hours < 48) return fmt::format("{:.0f} hours", hours);
  if (hours < 24 * 730) return fmt::format("{:.0f} days", hours / 24);
  return rough_text(time / std::chrono::years(1)) + " years";
}

void remark(const Options& options, const std::string& text) {
  if (options.remark) options.remark(text);
}

}  // namespace

Estimator::Estimator(Program::Goal goal) : goal_(std::move(goal)) {
  if (goal_.error && (!std::isfinite(*goal_.error) || *goal_.error <= 0)) {
    throw Error(fmt::format("an estimate's error must be a number above 0, not {}", *goal_.error));
  }
  if (goal_.repeat && *goal_.repeat < 2) {
    throw Error(fmt::format("an estimate needs 2 or more calls to find its error, but repeat is {}",
                            *goal_.repeat));
  }
  if (!goal_.error && !goal_.repeat) goal_.repeat = kUsualCalls;
}

void Estimator::run(Callable& program, Generator& generator, std::span<const Argument> arguments) {
  const auto& shown = program.options().progress;
  const std::function<void(double)> progress = [&](double share_of_call) {
    const double done = poll(share_of_call);
    if (shown) shown(done);
  };
  run(program, generator, arguments, program.prepare(generator, arguments), [&] {
    progress(0);
    return program.call_unnamed(generator, arguments, &progress).arrays;
  });
  if (shown && is_done()) shown(1);
}

bool Estimator::run(const Callable& program, const Generator& generator,
                    std::span<const Argument> arguments, const ResultTypes& types,
                    const std::function<std::vector<Array>()>& call) try {
  if (types.names.empty()) throw Error("the program returns nothing to estimate");
  types_ = types;
  const runtime::DefaultFloatMode mode;
  const WrittenArguments written(Binding(program.parameters(), arguments), types.updated);
  const std::uint64_t counter = generator.counter();
  Seconds fastest = Seconds::max();  // a pause of the whole process then misleads nobody
  while (!is_done()) {
    const auto start = std::chrono::steady_clock::now();
    add(call());
    written.restore();
    fastest = std::min<Seconds>(fastest, std::chrono::steady_clock::now() - start);
    if (goal_.error) check_first();
    if (goal_.error && calls_ == kUsualCalls) look_ahead(program.options(), fastest);
  }
  look_back(program.options(), generator.counter() != counter);
  return true;
} catch (const Stopped&) {
  return false;
} catch (const std::bad_alloc&) {
  throw Error("not enough memory for the means and errors of the results");
}

void Estimator::add(const std::vector<Array>& results) {
  std::vector<Array> wide;
  for (const Array& result : results) {
    const std::size_t k = wide.size();
    if (calls_ == 0)
      tallies_.push_back(
          {result.shape(), std::vector<Moments>(static_cast<std::size_t>(result.size()))});
    if (result.shape() != tallies_[k].shape) {
      throw Error(fmt::format("a result has no mean, since its shape was {} and is now {}",
                              runtime::shape_text(tallies_[k].shape),
                              runtime::shape_text(result.shape())));
    }
    wide.push_back(result.astype(DType::F64));
  }
  const auto count = static_cast<double>(++calls_);
  for (std::size_t k = 0; k < wide.size(); ++k) {
    const double* next = wide[k].data<const double>();
    for (auto& [mean, squares] : tallies_[k].elements) {
      const double value = *next++;
      const double distance = value - mean;
      // An infinite mean stays so, as NumPy's does, where the usual step would make it NaN.
      mean += std::isfinite(mean) ? distance / count : value;
      squares += distance * (value - mean);
    }
  }
}

double Estimator::error_of(const Moments& moments) const {
  if (calls_ < 2 || !std::isfinite(moments.mean)) return std::numeric_limits<double>::quiet_NaN();
  const auto count = static_cast<double>(calls_);
  return std::sqrt(moments.squares / (count - 1) / count);
}

bool Estimator::has_met_error() const {
  return goal_.error && calls_ >= 2 && error_of(first()) < *goal_.error;
}

bool Estimator::is_done() const {
  return calls_ == goal_.repeat || (calls_ >= kUsualCalls && has_met_error());
}

// An error falls as the square root of the calls.
double Estimator::calls_for_error() const {
  const double excess = error_of(first()) / goal_.error.value_or(0);
  return static_cast<double>(calls_) * excess * excess;
}

double Estimator::poll(double share_of_call) const {
  if (goal_.stop && goal_.stop()) throw Stopped();
  double expected = std::numeric_limits<double>::infinity();
  // The spread of the first few calls says too little of how many will follow.
  if (goal_.error && calls_ >= 4) expected = std::max(calls_for_error(), double{kUsualCalls});
  if (goal_.repeat) expected = std::min(expected, static_cast<double>(*goal_.repeat));
  return std::min((static_cast<double>(calls_) + share_of_call) / expected, 0.999);
}

void Estimator::check_first() const {
  if (tallies_.front().elements.size() != 1) {
    throw Error(fmt::format(
        "an estimate's error applies to the first result, which must be one number, but has the "
        "shape {}; return the number that matters first, or ask for a count of calls instead",
        runtime::shape_text(tallies_.front().shape)));
  }
  if (!std::isfinite(first().mean)) {
    throw Error(fmt::format("the first result was {} in call {}, so it has no standard error",
                            std::isnan(first().mean) ? "NaN" : "infinite", calls_));
  }
}

void Estimator::look_ahead(const Options& options, Seconds each_call) const {
  if (is_done()) return;
  const double needed = calls_for_error();
  if (goal_.repeat && static_cast<double>(*goal_.repeat) < needed) return;
  const Seconds time = each_call * needed;
  const std::string cost =
      std::isfinite(needed)
          ? fmt::format("about {} calls and {}", rough_text(needed), duration_text(time))
          : "more calls than can be counted";
  const std::string outlook = fmt::format(
      "a standard error of {} needs {}, since {} calls gave {:.8g} with an error of {:.2g}",
      goal_.error.value_or(0), cost, calls_, first().mean, error_of(first()));
  if (time > std::chrono::years(1) && !goal_.repeat)
    throw Error(outlook + "; ask for a larger error, or limit the calls with repeat");
  if (time > std::chrono::minutes(10)) remark(options, outlook);
}

void Estimator::look_back(const Options& options, bool has_drawn) const {
  const auto has_spread = [](const Moments& moments) { return moments.squares != 0; };
  const std::vector<Moments>& elements = tallies_.front().elements;
  if (!has_drawn) {
    return remark(
        options,
        "the program draws nothing from the call's generator, so every call gives the same "
        "results, and their errors are 0; if it has a seed of its own, as in default_rng(42), "
        "remove the seed");
  }
  const DType type = types_.types.front();
  const bool is_narrow = aasm::is_float(type) && type != DType::F64;
  const std::string advice =
      is_narrow ? "; compute it in f64, as with --float f64 or Python's float=\"f64\"" : "";
  if (!elements.empty() && std::ranges::none_of(elements, has_spread)) {
    return remark(options,
                  fmt::format("the first result was the same in all {} calls, so its error is 0; "
                              "that is too small if it depends on a rare event, or varies by "
                              "less than its type can show{}",
                              calls_, advice));
  }
  // Rounding leans the same way in every call, so no number of calls averages it out.
  const auto rounding = [&](const Moments& moments) {
    return std::ldexp(std::abs(moments.mean), -aasm::info(type).fraction - 1);
  };
  const auto too_fine = std::ranges::find_if(elements, [&](const Moments& moments) {
    return is_narrow && has_spread(moments) && error_of(moments) < rounding(moments);
  });
  if (too_fine != elements.end()) {
    remark(options,
           fmt::format("the first result is {}, whose rounding can bias it by about {:.1e}, "
                       "and the standard error of {:.1e} leaves that out{}",
                       aasm::name(type), rounding(*too_fine), error_of(*too_fine), advice));
  }
  if (goal_.error && !has_met_error()) {
    remark(options,
           fmt::format("after {} calls the standard error is {:.2g}; {} needs about {} calls",
                       calls_, error_of(first()), *goal_.error, rough_text(calls_for_error())));
  }
}

Program::Estimate Estimator::estimate() const {
  if (calls_ == 0) throw Error("the estimate was stopped before any call had finished");
  const runtime::DefaultFloatMode mode;
  std::vector<Array> means;
  std::vector<Array> errors;
  for (const auto& [shape, elements] : tallies_) {
    auto* mean = means.emplace_back(Array::empty(shape, DType::F64)).data<double>();
    auto* error = errors.emplace_back(Array::empty(shape, DType::F64)).data<double>();
    for (const Moments& moments : elements) {
      *mean++ = moments.mean;
      *error++ = error_of(moments);
    }
  }
  return {Callable::named(std::move(means), types_), Callable::named(std::move(errors), types_),
          calls_};
}

}  // namespace catenc::driver
