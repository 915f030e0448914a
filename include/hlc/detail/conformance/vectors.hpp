#ifndef HLC_DETAIL_CONFORMANCE_VECTORS_HPP
#define HLC_DETAIL_CONFORMANCE_VECTORS_HPP

#include "../../hlc.hpp"
#include "cases.hpp"
#include "field.hpp"

#include <nlohmann/json.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>
#ifndef JSON_NO_IO
#include <filesystem>
#include <fstream>
#endif

namespace hlc::conformance {

/// The cases of a vectors file. Runs are read at once; the other cases stay as JSON until they are checked.
struct vectors {
  static constexpr std::size_t max_size = std::size_t{2} << 20;

  std::vector<nlohmann::json> encode, parse, compare, node_from_uuid, next_after, convert, version_vector;
  std::vector<detail::vector_cases::run> runs;

  /// Reads JSON in UTF-8, with or without a byte-order mark. Invalid JSON, an unknown version or section, and a
  /// malformed run are each `invalid_argument`, with a message such as
  /// `runs "a burst": step 0: repeat is 0, expected an integer from 1 to 1000000`.
  static result<vectors> from_text(std::string_view text) {
    if (const result<void> status = check_size(text.size()); !status) return status.error();
    const auto parse_text = [&] { return read_sections(nlohmann::json::parse(text)); };
    const auto reclassify = [](const error& failure) { return error{errc::invalid_argument, failure.message()}; };
    return detail::vector_cases::invoke_and_catch<vectors>(parse_text).transform_error(reclassify);
  }

#ifndef JSON_NO_IO  // nlohmann/json's macro for a target that has no files.
  /// The same for a file. An error's message starts with `path`.
  static result<vectors> load(const std::filesystem::path& path) {
    const auto add_path = [&](const error& failure) { return failure.at(path.string()); };
    return read_file(path).and_then(from_text).transform_error(add_path);
  }
#endif

 private:
  static constexpr std::int64_t latest_version = 3;

  static result<void> check_size(std::uint64_t size) {
    if (size <= max_size) return {};
    return detail::make_error(errc::invalid_argument, "the size of {} bytes exceeds max_size of {}", size, max_size);
  }

#ifndef JSON_NO_IO
  static result<std::string> read_file(const std::filesystem::path& path) {
    std::error_code cause;
    const std::uintmax_t size = std::filesystem::file_size(path, cause);
    if (cause) return error{errc::storage_failed, cause.message(), cause};
    if (const result<void> status = check_size(size); !status) return status.error();
    std::string text(detail::to_size(size), '\0');
    std::ifstream file{path, std::ios::binary};
    if (!file.read(text.data(), static_cast<std::streamsize>(text.size()))) {
      return error{errc::storage_failed, "the file cannot be read"};
    }
    return text;
  }
#endif

  /// Moves the sections out of `file`, because a copy would double the memory that firmware needs.
  static vectors read_sections(nlohmann::json file) {
    using namespace detail::vector_cases;
    static_cast<void>(field{"the file", file}.at("version").as_integer(1, latest_version));
    vectors cases;
    json::array_t run_entries;
    const std::map<std::string, json::array_t*> sections{{"encode", &cases.encode},
                                                         {"parse", &cases.parse},
                                                         {"compare", &cases.compare},
                                                         {"node_from_uuid", &cases.node_from_uuid},
                                                         {"next_after", &cases.next_after},
                                                         {"convert", &cases.convert},
                                                         {"version_vector", &cases.version_vector},
                                                         {"runs", &run_entries}};
    for (auto& [key, value] : file.get_ref<json::object_t&>()) {
      if (key == "$schema" || key == "version" || key == "about") continue;
      if (!sections.contains(key)) reject_input("the section " + describe_value(key) + " is unknown");
      if (!value.is_array()) field{key, value}.reject("an array");
      sections.at(key)->swap(value.get_ref<json::array_t&>());
    }
    for_each_case("runs", run_entries, [&](const field& entry) { cases.runs.emplace_back(entry); });
    return cases;
  }
};

}  // namespace hlc::conformance

#endif
