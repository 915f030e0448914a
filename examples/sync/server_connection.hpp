#ifndef HLC_EXAMPLES_SYNC_SERVER_CONNECTION_HPP
#define HLC_EXAMPLES_SYNC_SERVER_CONNECTION_HPP

#include "../common/parse.hpp"
#include "http_date.hpp"
#include "protocol.hpp"

#include <httplib.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <format>
#include <map>
#include <optional>
#include <ranges>
#include <regex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace items {

using timestamps_by_write_id = std::map<std::string, timestamp>;

struct sync_response {
  std::string cursor;
  std::vector<sqlite::nullable_text> errors;  ///< One for each write in the request.
  std::vector<record> records;
};

/// A device's HTTP client. Every failure throws.
class server_connection {
 public:
  explicit server_connection(const std::string& url) : client_{parse_origin(url)} {
    client_.set_connection_timeout(timeout);
    client_.set_read_timeout(timeout);
    std::signal(SIGPIPE, SIG_IGN);  // A connection that the server closes must not terminate this process.
  }

  /// A cache repeats the Date of the original response, and reports the time since then as Age.
  std::chrono::sys_seconds fetch_time() {
    const httplib::Result response = post("/time", {});
    return parse_http_date(response->get_header_value("Date")) + parse_http_age(response->get_header_value("Age"));
  }

  /// Returns the timestamp of each of these writes that the server has already accepted.
  timestamps_by_write_id fetch_accepted_timestamps(const std::vector<std::string>& write_ids) {
    timestamps_by_write_id timestamps;
    for (const auto page : write_ids | std::views::chunk(page_size)) {
      const json body = json::parse(post("/accepted", std::ranges::to<std::vector>(page))->body);
      for (const auto& [write_id, timestamp_text] : body.get<std::map<std::string, std::string>>()) {
        timestamps[write_id] = timestamp::parse(timestamp_text).value();
      }
    }
    return timestamps;
  }

  /// Returns nullopt if the server was restored from a backup that is older than `cursor`.
  std::optional<sync_response> exchange_page(const std::string& cursor, const std::vector<write_request>& writes) {
    const json body = json::parse(post("/sync", {{"cursor", cursor}, {"writes", writes}})->body);
    if (body.contains("restored")) return std::nullopt;

    sync_response response;
    body.at("cursor").get_to(response.cursor);
    body.at("records").get_to(response.records);
    for (const json& error : body.at("errors")) response.errors.push_back(to_nullable_text(error));
    if (response.errors.size() != writes.size()) {
      throw std::runtime_error{std::format("the server's response is malformed: errors has {} elements, expected {}",
                                           response.errors.size(), writes.size())};
    }
    if (!response.records.empty() && response.cursor == cursor) {
      throw std::runtime_error{std::format("the server sent records, but its cursor is still {:?}", cursor)};
    }
    return response;
  }

 private:
  static constexpr std::chrono::seconds timeout{30};
  static constexpr int status_ok = 200;
  static constexpr std::size_t max_excerpt_size = 200;

  static std::string parse_origin(const std::string& url) {
    std::string lower_case = url;
    std::ranges::transform(url, lower_case.begin(), [](unsigned char c) { return std::tolower(c); });
    const std::regex pattern{R"((https?://[-.\w]{1,253}(?::(\d{1,20}))?)/?)"};
    std::smatch groups;
    if (!std::regex_match(lower_case, groups, pattern)) {
      throw std::invalid_argument{std::format("URL is {:?}, expected http://HOST[:PORT] or https://HOST[:PORT]", url)};
    }
    if (groups[2].matched) parse_port(groups.str(2));
    return groups[1];
  }

  /// Returns a result that holds a response with status 200.
  httplib::Result post(const char* path, const json& content) {
    httplib::Request request;
    request.method = "POST";
    request.path = path;
    request.body = content.dump();
    request.set_header("Content-Type", "application/json");
    request.set_header("Cache-Control", "no-cache");
    std::string body;
    request.content_receiver = [&](const char* bytes, std::size_t size, auto... /*progress*/) {
      body.append(bytes, size);
      return body.size() <= max_body_size;
    };

    httplib::Result response = client_.send(request);
    if (body.size() > max_body_size) {
      throw std::runtime_error{std::format("the server's response exceeds {} bytes", max_body_size)};
    }
    if (!response) throw std::runtime_error{"no response from the server: " + httplib::to_string(response.error())};
    if (response->status != status_ok) {
      const std::string excerpt = quote_text(body.substr(0, max_excerpt_size));
      throw std::runtime_error{std::format("HTTP status {} {}", response->status, excerpt)};
    }
    response->body = std::move(body);
    return response;
  }

  httplib::Client client_;
};

}  // namespace items

#endif
