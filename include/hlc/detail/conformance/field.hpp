#ifndef HLC_DETAIL_CONFORMANCE_FIELD_HPP
#define HLC_DETAIL_CONFORMANCE_FIELD_HPP

// Typed access to the JSON of a vectors file. The conformance kit also runs on firmware, whose compiler has no
// <format>, so its headers build their messages by concatenation.

#include "../../hlc.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace hlc::detail::vector_cases {

using json = nlohmann::json;

/// Every integer up to this one is exact as a double.
inline constexpr std::int64_t max_safe_integer = (std::int64_t{1} << 53) - 1;

/// The code for a failure that is not an hlc::error. No case expects it.
inline constexpr errc unclassified_error = errc::storage_failed;

/// Returns what `function` returns, or what it throws as an error. Without exceptions, a throw aborts.
template <class T, class Function>
result<T> invoke_and_catch(Function function) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  try {
    return function();
  } catch (const exception& thrown) {
    return thrown.error();
  } catch (const std::exception& thrown) {
    return error{unclassified_error, std::string{thrown.what()}};
  }
#else
  return function();
#endif
}

[[noreturn]] inline void reject_input(const std::string& message) { fail({errc::invalid_argument, message}); }

/// A value for a message, in ASCII and of bounded length. Printing a container would recurse to any depth.
inline std::string describe_value(const json& value) {
  constexpr std::size_t max_length = 100;
  if (value.is_structured()) return std::string{"an "} + value.type_name();
  const std::string text = value.dump(-1, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace);
  return text.size() <= max_length ? text : text.substr(0, max_length) + "...";
}

/// A named reference to a JSON value. An accessor throws hlc::exception if the value has the wrong type or range, with
/// a message such as "repeat is 0, expected an integer from 1 to 1000000".
class field {
 public:
  field(std::string name, const json& value) : name_{std::move(name)}, value_{&value} {}
  field(std::string name, const json&& value) = delete;

  [[nodiscard]] bool is_null() const { return value_->is_null(); }

  [[nodiscard]] std::optional<field> find(const std::string& key) const {
    if (!value_->is_object()) reject("an object");
    const auto member = value_->find(key);
    if (member == value_->end()) return std::nullopt;
    return field{key, *member};
  }

  [[nodiscard]] field at(const std::string& key) const {
    const std::optional<field> member = find(key);
    if (!member) reject_input(name_ + " has no key " + describe_value(key));
    return *member;
  }

  [[nodiscard]] const json::array_t& as_array() const {
    if (!value_->is_array()) reject("an array");
    return value_->get_ref<const json::array_t&>();
  }

  /// The elements of an array, named as in "stamps[2]".
  [[nodiscard]] std::vector<field> as_elements() const {
    std::vector<field> elements;
    for (const json& element : as_array()) {
      elements.emplace_back(name_ + '[' + std::to_string(elements.size()) + ']', element);
    }
    return elements;
  }

  [[nodiscard]] bool as_bool() const {
    if (!value_->is_boolean()) reject("true or false");
    return value_->get<bool>();
  }

  [[nodiscard]] std::string as_string() const {
    if (!value_->is_string()) reject("a string");
    return value_->get<std::string>();
  }

  /// This reads a double, because json::get of an integer would drop a fraction and wrap a value that is out of range.
  [[nodiscard]] std::int64_t as_integer(std::int64_t minimum = 0, std::int64_t maximum = max_safe_integer) const {
    if (value_->is_number()) {
      const auto number = value_->get<double>();
      const bool is_in_range = number >= static_cast<double>(minimum) && number <= static_cast<double>(maximum);
      if (is_in_range && number == std::floor(number)) return static_cast<std::int64_t>(number);
    }
    reject("an integer from " + std::to_string(minimum) + " to " + std::to_string(maximum));
  }

  /// Milliseconds since 1970, which may be negative.
  [[nodiscard]] std::int64_t as_time() const { return as_integer(-max_safe_integer); }

  [[nodiscard]] std::uint64_t as_decimal_string() const {
    const std::string digits = as_string();
    const char* const end = digits.data() + digits.size();
    std::uint64_t number = 0;
    const auto [parsed_end, status] = std::from_chars(digits.data(), end, number);
    if (status != std::errc{} || parsed_end != end) reject("an unsigned 64-bit decimal");
    return number;
  }

  [[nodiscard]] node_id as_node() const {
    const result<node_id> node = node_id::parse(as_string());
    if (!node) reject("a node id of 8 hex digits");
    return *node;
  }

  /// The enumerator whose value is the string's index in `names`.
  template <class Enum>
  [[nodiscard]] Enum as_enum(const auto& names) const {
    const auto match = std::ranges::find(names, as_string());
    if (match == names.end()) reject("one of " + json(names).dump());
    return static_cast<Enum>(match - names.begin());
  }

  [[noreturn]] void reject(const std::string& expected) const {
    reject_input(name_ + " is " + describe_value(*value_) + ", expected " + expected);
  }

 private:
  std::string name_;
  const json* value_;
};

/// Calls `read_case` with each of `cases`. If that throws, the file is malformed, so the message is prefixed with
/// `section` and the case's name or index.
template <class Function>
void for_each_case(const std::string& section, const json::array_t& cases, Function read_case) {
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const json& entry = cases[index];
    const result<void> status = invoke_and_catch<void>([&] {
      read_case(field{"the entry", entry});
      return result<void>{};
    });
    if (status) continue;
    const bool has_name = entry.contains("name") && entry.at("name").is_string();
    std::string location = section + ' ';
    location += has_name ? describe_value(entry.at("name")) : std::to_string(index);
    fail(error{errc::invalid_argument, status.error().message()}.at(location));
  }
}

}  // namespace hlc::detail::vector_cases

#endif
