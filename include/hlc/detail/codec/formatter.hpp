#ifndef HLC_DETAIL_CODEC_FORMATTER_HPP
#define HLC_DETAIL_CODEC_FORMATTER_HPP

#include <string_view>

namespace hlc::detail {

/// A specialization makes T printable with std::format and {fmt}. Its static to_text(value) returns something that
/// converts to std::string_view. A type with a to_string needs one line, and an include of interop/std_format.hpp:
///
///     template <> struct text_traits<node_id> : text_from_to_string {};
template <class T>
struct text_traits {};

struct text_from_to_string {
  template <class T>
  static auto to_text(const T& value) {
    return to_string(value);
  }
};

template <class T>
concept printable = requires(const T& value) { text_traits<T>::to_text(value); };

/// A formatter for printable types. It takes fill, alignment and width from a library's formatter of strings.
template <class StringFormatter>
struct text_formatter : StringFormatter {
  template <printable T, class Context>
  auto format(const T& value, Context& context) const {
    const auto text = text_traits<T>::to_text(value);
    return StringFormatter::format(std::string_view{text}, context);
  }
};

}  // namespace hlc::detail

#endif
