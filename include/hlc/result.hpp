#ifndef HLC_RESULT_HPP
#define HLC_RESULT_HPP

#include "detail/config.hpp"
#include "error.hpp"

#include <array>
#include <bit>
#include <concepts>
#include <cstring>
#include <expected>
#include <tuple>
#include <type_traits>
#include <utility>

namespace hlc {
namespace detail {

struct no_value {};

template <class T>
concept two_word_timestamp =
    requires { typename T::packing_type; } && sizeof(T) == 16 && std::is_trivially_copyable_v<T>;

/// A caller copies a timestamp out of a result with one 16-byte load, which stalls after two 8-byte stores.
template <two_word_timestamp T>
HLC_INLINE void store_in_one_instruction([[maybe_unused]] T& target, [[maybe_unused]] T value) noexcept {
#if defined(__GNUC__) && defined(__SSE2__)
  const auto words = std::bit_cast<std::array<long long, 2>>(value);
  const long long vector [[gnu::vector_size(16)]] = {words[0], words[1]};
  std::memcpy(static_cast<void*>(&target), &vector, sizeof vector);
#endif
}

}  // namespace detail

/// A std::expected<T, hlc::error> whose every access is checked: value(), * and -> on an error throw hlc::exception,
/// or print it and abort if exceptions are disabled. It converts to and from its base class, and from an hlc::error.
template <class T>
class [[nodiscard]] result : public std::expected<T, error> {
  using base = std::expected<T, hlc::error>;

 public:
  using base::base;

  constexpr result() = default;
  constexpr result(const hlc::error& failure) noexcept : base{std::unexpect, failure} {}
  constexpr result(hlc::error&& failure) noexcept : base{std::unexpect, std::move(failure)} {}
  HLC_INLINE constexpr result(std::conditional_t<detail::two_word_timestamp<T>, T, detail::no_value> value) noexcept
    requires detail::two_word_timestamp<T>
      : base{std::in_place, value} {
    if !consteval {
      detail::store_in_one_instruction(base::operator*(), value);
    }
  }
  constexpr result(const base& other)
    requires std::copy_constructible<base>
      : base(other) {}
  constexpr result(base&& other) noexcept(std::is_nothrow_move_constructible_v<base>) : base(std::move(other)) {}

  constexpr decltype(auto) value() & { return get_checked(*this); }
  constexpr decltype(auto) value() const& { return get_checked(*this); }
  /// This returns by value so that `for (auto t : clk.reserve(n).value())` does not dangle.
  constexpr T value() && { return get_checked(std::move(*this)); }

  constexpr decltype(auto) operator*() & { return value(); }
  constexpr decltype(auto) operator*() const& { return value(); }
  constexpr T operator*() && { return std::move(*this).value(); }
  constexpr auto* operator->() { return std::addressof(value()); }
  constexpr const auto* operator->() const { return std::addressof(value()); }

  template <class Fallback = T>
  [[nodiscard]] constexpr T value_or(Fallback&& fallback) const& {
    return base::value_or(std::forward<Fallback>(fallback));
  }
  template <class Fallback = T>
  [[nodiscard]] constexpr T value_or(Fallback&& fallback) && {
    return std::move(*this).base::value_or(std::forward<Fallback>(fallback));
  }

  /// Throws hlc::exception if there is no error.
  [[nodiscard]] constexpr hlc::error& error() & { return get_error(*this); }
  [[nodiscard]] constexpr const hlc::error& error() const& { return get_error(*this); }
  [[nodiscard]] HLC_PUBLIC_INLINE constexpr hlc::error error() && { return std::move(get_error(*this)); }

  // The four operations below are those of std::expected, except that a function may return a result, and that the
  // return value stays a checked result wherever its error is an hlc::error.

  /// Passes the value to `function`, which returns a result or a std::expected. An error is passed on.
  template <class Function>
  constexpr auto and_then(Function&& function) & {
    return apply_and_then(*this, std::forward<Function>(function));
  }
  template <class Function>
  constexpr auto and_then(Function&& function) const& {
    return apply_and_then(*this, std::forward<Function>(function));
  }
  template <class Function>
  constexpr auto and_then(Function&& function) && {
    return apply_and_then(std::move(*this), std::forward<Function>(function));
  }

  /// The same, for a `function` that cannot fail.
  template <class Function>
  constexpr auto transform(Function&& function) & {
    return apply_transform(*this, std::forward<Function>(function));
  }
  template <class Function>
  constexpr auto transform(Function&& function) const& {
    return apply_transform(*this, std::forward<Function>(function));
  }
  template <class Function>
  constexpr auto transform(Function&& function) && {
    return apply_transform(std::move(*this), std::forward<Function>(function));
  }

  /// Passes the error to `function`, which returns a result or a std::expected. A value is passed on.
  template <class Function>
  constexpr auto or_else(Function&& function) & {
    return apply_or_else(*this, std::forward<Function>(function));
  }
  template <class Function>
  constexpr auto or_else(Function&& function) const& {
    return apply_or_else(*this, std::forward<Function>(function));
  }
  template <class Function>
  constexpr auto or_else(Function&& function) && {
    return apply_or_else(std::move(*this), std::forward<Function>(function));
  }

  /// Replaces the error with what `function` returns for it, which may be of any type.
  template <class Function>
  constexpr auto transform_error(Function&& function) & {
    return apply_transform_error(*this, std::forward<Function>(function));
  }
  template <class Function>
  constexpr auto transform_error(Function&& function) const& {
    return apply_transform_error(*this, std::forward<Function>(function));
  }
  template <class Function>
  constexpr auto transform_error(Function&& function) && {
    return apply_transform_error(std::move(*this), std::forward<Function>(function));
  }

 private:
  // Each of these takes `self` with its value category, as the firmware's compiler has no explicit object parameters.

  template <class Self>
  HLC_INLINE static constexpr decltype(auto) get_checked(Self&& self) {
    if (!self.has_value()) detail::fail(self.base::error());
    return std::forward<Self>(self).base::operator*();
  }

  template <class Self>
  HLC_INLINE static constexpr auto& get_error(Self& self) {
    if (self.has_value()) {
      detail::fail(detail::make_error(errc::invalid_argument, "error() was called on a result that holds a value"));
    }
    return self.base::error();
  }

  /// The arguments for a function that takes the value. There are none if T is void.
  template <class Self>
  static constexpr auto forward_value(Self&& self) {
    if constexpr (std::is_void_v<T>) {
      return std::tuple{};
    } else {
      return std::forward_as_tuple(std::forward<Self>(self).base::operator*());
    }
  }
  template <class Self>
  static constexpr auto forward_error(Self&& self) {
    return std::forward_as_tuple(std::forward<Self>(self).base::error());
  }

  template <class Function, class Arguments>
  using output_t = std::remove_cvref_t<decltype(std::apply(std::declval<Function>(), std::declval<Arguments>()))>;

  template <class Self, class Function>
  static constexpr auto apply_and_then(Self&& self, Function&& function) {
    using output = output_t<Function, decltype(forward_value(std::forward<Self>(self)))>;
    if (!self.has_value()) return output{std::unexpect, std::forward<Self>(self).base::error()};
    return std::apply(std::forward<Function>(function), forward_value(std::forward<Self>(self)));
  }

  template <class Self, class Function>
  static constexpr auto apply_transform(Self&& self, Function&& function) {
    using value = output_t<Function, decltype(forward_value(std::forward<Self>(self)))>;
    if (!self.has_value()) return result<value>{std::unexpect, std::forward<Self>(self).base::error()};
    if constexpr (std::is_void_v<value>) {
      std::apply(std::forward<Function>(function), forward_value(std::forward<Self>(self)));
      return result<void>{};
    } else {
      return result<value>{std::in_place,
                           std::apply(std::forward<Function>(function), forward_value(std::forward<Self>(self)))};
    }
  }

  template <class Self, class Function>
  static constexpr auto apply_or_else(Self&& self, Function&& function) {
    using output = output_t<Function, decltype(forward_error(std::forward<Self>(self)))>;
    if (!self.has_value()) return std::apply(std::forward<Function>(function), forward_error(std::forward<Self>(self)));
    if constexpr (std::is_void_v<T>) {
      return output{};
    } else {
      return output{std::in_place, std::forward<Self>(self).base::operator*()};
    }
  }

  template <class Self, class Function>
  static constexpr auto apply_transform_error(Self&& self, Function&& function) {
    using new_error = output_t<Function, decltype(forward_error(std::forward<Self>(self)))>;
    using output = std::conditional_t<std::same_as<new_error, hlc::error>, result, std::expected<T, new_error>>;
    return apply_or_else(std::forward<Self>(self), [&]<class Error>(Error&& failure) {
      return output{std::unexpect,
                    std::apply(std::forward<Function>(function), std::forward_as_tuple(std::forward<Error>(failure)))};
    });
  }
};

template <class T>
  requires(!std::same_as<T, error>)
result(T) -> result<T>;

}  // namespace hlc

#endif
