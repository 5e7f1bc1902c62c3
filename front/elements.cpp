#include "front/elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "front/draw_order.h"
#include "front/promotion.h"
#include "front/shapes.h"
#include "front/trace_state.h"

namespace catenc::front {

namespace {

void require_current(Value stale) {
  require(~stale,
          "a loop or a branch may have given this tensor a second name, through which it was then "
          "changed in place; assign a copy there, as in y = x.copy()");
}

// Assignment keeps the target's type, so it may narrow, but it may not drop a fraction or a count.
Tensor assignable(const Tensor& source, Type target) {
  const Type from = type_of(source);
  const bool loses = aasm::is_float(from.dtype)
                         ? !aasm::is_float(target.dtype)
                         : target.dtype == DType::Bool && from.dtype != DType::Bool;
  if (!loses) return convert(source, target);
  const std::string_view to = aasm::name(target.dtype);
  if (!from.weak) {
    fail(fmt::format("cannot store {} values in a tensor of {}; convert them with astype",
                     aasm::name(from.dtype), to));
  }
  const Value exact = value_of(source);
  const Value stored = cast(exact, target.dtype);
  require(cast(stored, from.dtype) == exact,
          fmt::format("cannot store {{}} in a tensor of {}; convert it with astype", to), {exact},
          shape_of(source));
  return make_tensor(stored, shape_of(source));
}

}  // namespace

const View& view_of(const Tensor& x) {
  const View* view = TensorAccess::view(x).get();
  const aasm::Graph& graph = Trace::current().graph();
  if (view == nullptr) fail("this tensor has not been given a value");
  if (!*view->alive || view->storage->contents.value.graph != &graph) {
    fail(
        "this tensor was made in another traced function, or in a loop or branch that has ended; "
        "pass it as an argument, or return it from the body");
  }
  return *view;
}

Tensor tensor_of(View view) {
  view.alive = trace_state().alive;
  if (!view.storage->alive || !*view.storage->alive) view.storage->alive = view.alive;
  Tensor x;
  TensorAccess::view(x) = std::make_shared<const View>(std::move(view));
  return x;
}

Tensor make_holding(Contents contents, Values shape, bool weak) {
  require_rank(shape.size());
  if (const Value simple = settled(contents.value); simple.constant_value())
    contents.value = simple;
  const Values index = aasm::indices(shape);
  auto storage = std::make_shared<Storage>(Storage{
      .contents = contents, .shape = shape, .weak = weak, .serial = trace_state().storages++});
  return tensor_of({.storage = std::move(storage),
                    .shape = std::move(shape),
                    .source = index,
                    .place = {index, truth_value(true)}});
}

Tensor make_tensor(Value value, Values shape, bool weak) {
  return make_holding({value, truth_value(false)}, std::move(shape), weak);
}

Tensor make_scalar(Scalar scalar) {
  aasm::Graph& graph = Trace::current().graph();
  if (scalar.type == DType::U64 && scalar.bits >> 63 == 0) scalar.type = DType::I64;
  return make_tensor({&graph, graph.constant(scalar.type, scalar.bits)}, {}, true);
}

Tensor make_view(const Tensor& x, Values shape, const Values& source, Layout layout,
                 const std::function<Place(const Values&)>& locate) {
  const View& parent = view_of(x);
  require_rank(shape.size());
  View view{.storage = parent.storage,
            .shape = std::move(shape),
            .layout = std::max(layout, parent.layout)};
  for (const Value index : parent.source) {
    view.source.push_back(settled(element_at(index, parent.shape, source)));
  }
  if (view.layout != Layout::Overlapping) {
    view.place = locate(parent.place.index);
    view.place.covered = settled(view.place.covered & parent.place.covered);
  }
  return tensor_of(std::move(view));
}

Contents contents_of(const Tensor& x) {
  const View& view = view_of(x);
  const auto [value, stale] = view.storage->contents;
  if (view.written_as == value.id) return {view.written, stale};
  const Value elements = element_at(value, view.storage->shape, view.source);
  const Value simple = settled(elements);
  return {simple.constant_value() ? simple : elements, stale};
}

Value value_of(const Tensor& x) {
  const Contents contents = contents_of(x);
  if (!is_false(contents.stale)) require_current(contents.stale);
  return contents.value;
}

const Values& shape_of(const Tensor& x) { return view_of(x).shape; }

bool is_weak(const Tensor& x) { return view_of(x).storage->weak; }

std::optional<Scalar> constant_of(const Tensor& x) {
  if (!shape_of(x).empty()) return std::nullopt;
  const Value value = value_of(x);
  const std::optional<aasm::Bits> bits = value.constant_value();
  return bits ? std::optional(Scalar{value.type(), *bits}) : std::nullopt;
}

bool is_same(const Tensor& a, const Tensor& b) {
  return TensorAccess::view(a) == TensorAccess::view(b);
}

void assign(const StoragePtr& storage, Contents contents) {
  Frame& frame = trace_state().frames.back();
  if (storage->serial < frame.first_serial &&
      std::ranges::find(frame.before, storage, &Change::storage) == frame.before.end()) {
    frame.before.push_back({storage, storage->contents});
  }
  storage->contents = {contents.value, settled(contents.stale)};
}

void spoil_twins(const StoragePtr& storage) {
  for (const Twin& twin : identities(storage)) {
    const StoragePtr other = twin.storage.lock();
    if (other != storage) assign(other, {other->contents.value, other->contents.stale | twin.when});
  }
}

std::vector<Twin> identities(const StoragePtr& storage) {
  std::erase_if(storage->twins, [](const Twin& twin) {
    const StoragePtr other = twin.storage.lock();
    return !other || !*other->alive;
  });
  std::vector<Twin> found = storage->twins;
  found.push_back({storage, truth_value(true)});
  return found;
}

void make_twins(const StoragePtr& a, const StoragePtr& b, Value when) {
  if (a == b || is_false(when)) return;
  const auto note = [&](const StoragePtr& on, const StoragePtr& other) {
    const auto known =
        std::ranges::find(on->twins, other, [](const Twin& twin) { return twin.storage.lock(); });
    if (known == on->twins.end()) {
      on->twins.push_back({other, settled(when)});
    } else {
      known->when = settled(known->when | when);
    }
  };
  note(a, b);
  note(b, a);
}

void write(const Tensor& target, const Tensor& source) {
  const View& view = view_of(target);
  const StoragePtr& storage = view.storage;
  if (view.layout == Layout::Overlapping) {
    fail("cannot write to a broadcast view, because its elements overlap; write to a copy of it");
  }
  if (storage->weak && storage->shape.empty()) {
    fail("cannot change a number in place; assign to its name, or make a tensor with full");
  }
  const Value elements = broadcast_value(assignable(source, type_of(target)), view.shape);
  const Value placed = element_at(elements, view.shape, view.place.index);
  const auto [old, stale] = storage->contents;
  assign(storage, is_true(view.place.covered)
                      ? Contents{placed, truth_value(false)}
                      : Contents{select(view.place.covered, placed, old), stale});
  spoil_twins(storage);
  inherit_draw(target, source);
  view.written_as = storage->contents.value.id;
  view.written = elements;
  if (storage->origin) write(*storage->origin, make_tensor(storage->contents.value));
}

void update(Tensor& target, const Tensor& result) {
  if (shape_of(target).empty()) {
    target = result;
  } else {
    write(target, result);
  }
}

}  // namespace catenc::front

namespace catenc {

using namespace front;

Tensor Tensor::from_number(bool number) { return make_scalar({DType::Bool, number ? 1U : 0U}); }
Tensor Tensor::from_number(std::uint64_t number) { return make_scalar({DType::U64, number}); }

Tensor Tensor::from_number(std::int64_t number) {
  return make_scalar({DType::I64, static_cast<aasm::Bits>(number)});
}

Tensor Tensor::from_number(double number) {
  return make_scalar({DType::F64, std::bit_cast<aasm::Bits>(number)});
}

DType Tensor::dtype() const { return view_of(*this).storage->contents.value.type(); }
int Tensor::ndim() const { return static_cast<int>(shape_of(*this).size()); }

Tensor Tensor::size() const { return make_tensor(element_count(shape_of(*this)), {}, true); }

Shape Tensor::shape() const {
  Shape extents;
  for (const Value extent : shape_of(*this)) extents.push_back(make_tensor(extent, {}, true));
  return extents;
}

}  // namespace catenc
