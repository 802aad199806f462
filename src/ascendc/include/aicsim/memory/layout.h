// Layouts, which map coordinates to an index, and TensorTrait. Shapes and strides are tuples of integers, of
// Std::Int, or of more tuples. Arithmetic on Std::Int alone gives a Std::Int.
#pragma once

#include "aicsim/core/utility.h"

namespace AscendC::Std {

template <std::size_t value>
using Int = std::integral_constant<std::size_t, value>;

}  // namespace AscendC::Std

namespace aicsim::api::layouts {

template <class T>
inline constexpr bool kIsTuple = false;
template <class... Ts>
inline constexpr bool kIsTuple<std::tuple<Ts...>> = true;

// kIsStatic<T> is true if every number in T is a Std::Int, and so is known at compile time.
template <class T>
inline constexpr bool kIsStatic = std::is_empty_v<T>;
template <class... Ts>
inline constexpr bool kIsStatic<std::tuple<Ts...>> = std::conjunction_v<std::bool_constant<kIsStatic<Ts>>...>;

template <class Shape>
constexpr auto elements_in(const Shape& shape) {
  if constexpr (kIsTuple<Shape>) {
    return std::apply([](const auto&... part) { return (1 * ... * elements_in(part)); }, shape);
  } else {
    return +shape;
  }
}

// Sums coordinate times stride over the dimensions from `first` on. A single number given for a tuple of
// dimensions is split among them, the first varying fastest: 5 in shape (2, 3) is (1, 2).
template <std::size_t first = 0, class Coord, class Shape, class Stride>
constexpr auto index_of(const Coord& coord, const Shape& shape, const Stride& stride) {
  if constexpr (!kIsTuple<Shape>) {
    return coord * stride;
  } else if constexpr (first == std::tuple_size_v<Shape>) {
    return 0;
  } else if constexpr (kIsTuple<Coord>) {
    return index_of(std::get<first>(coord), std::get<first>(shape), std::get<first>(stride)) +
           index_of<first + 1>(coord, shape, stride);
  } else if constexpr (first + 1 == std::tuple_size_v<Shape>) {
    return index_of(coord, std::get<first>(shape), std::get<first>(stride));
  } else {
    const auto size = elements_in(std::get<first>(shape));
    return index_of(coord % size, std::get<first>(shape), std::get<first>(stride)) +
           index_of<first + 1>(coord / size, shape, stride);
  }
}

}  // namespace aicsim::api::layouts

namespace AscendC {

#define AICSIM_TUPLE(Name)                           \
  template <class... Ts>                             \
  using Name = std::tuple<Ts...>;                    \
  template <class... Ts>                             \
  constexpr Name<Ts...> Make##Name(const Ts&... t) { \
    return Name<Ts...>(t...);                        \
  }
AICSIM_TUPLE(Shape)
AICSIM_TUPLE(Stride)
AICSIM_TUPLE(Coord)
#undef AICSIM_TUPLE

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  using namespace aicsim::api::layouts;
  if constexpr (kIsStatic<std::tuple<CoordType, ShapeType, StrideType>>) {
    return Std::Int<index_of(CoordType{}, ShapeType{}, StrideType{})>{};
  } else {
    return index_of(coord, shape, stride);
  }
}

template <class ShapeType, class StrideType>
class Layout {
 public:
  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
      : shape_(shape), stride_(stride) {}

  constexpr Layout& layout() { return *this; }
  constexpr const Layout& layout() const { return *this; }
  constexpr ShapeType& GetShape() { return shape_; }
  constexpr const ShapeType& GetShape() const { return shape_; }
  constexpr StrideType& GetStride() { return stride_; }
  constexpr const StrideType& GetStride() const { return stride_; }

  template <class CoordType>
  constexpr auto operator()(const CoordType& coord) const {
    return Crd2Idx(coord, shape_, stride_);
  }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <class ShapeType, class StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
  return layout(coord);
}

template <class T>
struct is_layout : std::false_type {};
template <class ShapeType, class StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : std::true_type {};

template <class T, TPosition pos = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = pos;

  constexpr TensorTrait(const LayoutType& t = {}) : layout_(t) {}

  constexpr LayoutType& GetLayout() { return layout_; }
  constexpr const LayoutType& GetLayout() const { return layout_; }
  constexpr void SetLayout(const LayoutType& t) { layout_ = t; }
  constexpr const auto& GetShape() const { return layout_.GetShape(); }
  constexpr const auto& GetStride() const { return layout_.GetStride(); }

  static constexpr uint32_t static_size() {
    using ShapeType = std::decay_t<decltype(LayoutType().GetShape())>;
    static_assert(aicsim::api::layouts::kIsStatic<ShapeType>, "the shape must be known at compile time");
    return aicsim::api::layouts::elements_in(ShapeType{});
  }

 private:
  LayoutType layout_;
};

template <class T, TPosition pos, class LayoutType>
constexpr TensorTrait<T, pos, LayoutType> MakeTensorTrait(const LayoutType& t) {
  return t;
}

template <class T>
struct is_tensorTrait : std::false_type {};
template <class T, TPosition pos, class LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> : std::true_type {};

template <class T, TPosition pos, class LayoutType>
struct PrimTypeOf<TensorTrait<T, pos, LayoutType>> {
  using type = T;
};

}  // namespace AscendC

template <class T, AscendC::TPosition pos, class LayoutType>
inline constexpr aicsim::DType aicsim::kDTypeOf<AscendC::TensorTrait<T, pos, LayoutType>> =
    aicsim::kDTypeOf<T>;
