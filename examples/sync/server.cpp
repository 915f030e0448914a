// The sync server's HTTP interface. It serves the items in a server_store, and its system time in the Date header.

#include "../common/output.hpp"
#include "../common/parse.hpp"
#include "http_date.hpp"
#include "protocol.hpp"
#include "server_store.hpp"

#include <httplib.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <format>
#include <functional>
#include <print>
#include <stdexcept>
#include <string>

namespace {

using namespace items;

constexpr int status_bad_request = 400;
constexpr int status_content_too_large = 413;
constexpr int status_internal_server_error = 500;

void set_error(httplib::Response& response, int status_code, const std::string& reason) {
  response.status = status_code;
  response.set_content(reason, "text/plain");
}

using json_handler = std::function<json(const json&)>;

void handle_json_request(const json_handler& handler, httplib::Response& response,
                         const httplib::ContentReader& read_content) try {
  // set_payload_max_length does not limit chunked or compressed bodies in every version of cpp-httplib.
  std::string body;
  const bool is_complete = read_content([&](const char* bytes, std::size_t size) {
    if (body.size() <= max_body_size) body.append(bytes, size);
    return true;
  });
  if (!is_complete || body.size() > max_body_size) {
    const std::string reason = std::format("the request is truncated, or exceeds {} bytes", max_body_size);
    set_error(response, status_content_too_large, reason);
    return;
  }
  response.set_content(handler(json::parse(body)).dump(), "application/json");
} catch (const json::exception& error) {
  set_error(response, status_bad_request, error.what());
} catch (const std::exception& error) {
  set_error(response, status_internal_server_error, error.what());
}

void add_json_route(httplib::Server& server, const char* path, const json_handler& handler) {
  server.Post(path,
              [handler](const httplib::Request&, httplib::Response& response, const httplib::ContentReader& reader) {
                handle_json_request(handler, response, reader);
              });
}

void set_time_headers(const httplib::Request& /*request*/, httplib::Response& response) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  response.set_header("Date", format_http_date(now));
  response.set_header("Cache-Control", "no-store");
}

/// Replaces the default options, which would let a second server share the port.
void set_socket_options(socket_t socket) {
  const int enabled = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);
}

void run_server(const std::string& database_path, std::uint16_t port) {
  httplib::Server server;
  server.set_socket_options(set_socket_options);
  if (!server.bind_to_port("127.0.0.1", port)) throw std::runtime_error{std::format("cannot listen on port {}", port)};
  server_store store{database_path};

  server.set_payload_max_length(max_body_size);
  server.set_post_routing_handler(set_time_headers);
  server.Post("/time", [](const httplib::Request&, httplib::Response&) {});
  add_json_route(server, "/accepted", [&](const json& request) { return store.handle_accepted(request); });
  add_json_route(server, "/sync", [&](const json& request) { return store.handle_sync(request); });
  std::println("listening on http://127.0.0.1:{}", port);
  flush_stdout();
  if (!server.listen_after_bind()) throw std::runtime_error{std::format("cannot accept connections on port {}", port)};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument{"usage: hlc_sync_server DATABASE PORT"};
  run_server(argv[1], parse_port(argv[2]));
} catch (const std::exception& error) {
  std::println(stderr, "hlc_sync_server: {}", error.what());
  return 1;
}
