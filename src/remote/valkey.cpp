#include <mutex>

#include "remote/backend.h"
#include "remote/connection.h"

namespace cuweld::remote {
namespace {

std::string name_of(const cache::Key& key) { return "cuweld:1:" + key.hex(); }

class Valkey : public Backend {
 public:
  explicit Valkey(const sharing::CacheSettings& settings)
      : address_(settings.address),
        expiry_(settings.expiry ? std::to_string(settings.expiry->count()) : ""),
        renews_(settings.expiry && !settings.is_read_only) {}

  std::vector<sharing::Chunk> read(const std::vector<cache::Key>& keys, std::uint64_t offset,
                                   std::uint64_t length) override {
    const std::string first = std::to_string(offset);
    const std::string last = std::to_string(offset + length - 1);
    std::vector<std::string> names;
    for (const cache::Key& key : keys) names.push_back(name_of(key));
    std::vector<Connection::Command> commands;
    for (const std::string& name : names) {
      commands.push_back({"STRLEN", name});
      commands.push_back({"GETRANGE", name, first, last});
    }
    // Their replies do not matter: a user who may not write can still read.
    for (const std::string& name : names) {
      if (renews_ && offset == 0) commands.push_back({"PEXPIRE", name, expiry_});
    }

    std::vector<Reply> replies = ask(commands);
    std::vector<sharing::Chunk> chunks;
    for (std::size_t index = 0; index < keys.size(); ++index) {
      chunks.push_back(chunk_from(replies[2 * index], std::move(replies[2 * index + 1])));
    }
    return chunks;
  }

  void write(const cache::Packed& entry) override {
    const std::string name = name_of(entry.key);
    Connection::Command command = {"SET", name, entry.bytes};
    if (!expiry_.empty()) command.insert(command.end(), {"PX", expiry_});
    const Reply answer = ask({command})[0];
    if (answer.is_error) throw refusal(answer.text);
  }

 private:
  static sharing::Chunk chunk_from(const Reply& size, Reply range) {
    // A key of another type counts as a damaged entry, which the next write replaces.
    if (size.is_error && size.text.starts_with("WRONGTYPE")) return {.total_size = 1};
    if (size.is_error || range.is_error) throw refusal(size.is_error ? size.text : range.text);
    return {size.number, std::move(range.text)};
  }

  std::unique_ptr<Connection> take_idle_connection() {
    const std::scoped_lock lock(mutex_);
    if (idle_connections_.empty()) return nullptr;
    std::unique_ptr<Connection> connection = std::move(idle_connections_.back());
    idle_connections_.pop_back();
    return connection;
  }

  std::vector<Reply> ask_on(std::unique_ptr<Connection> connection,
                            const std::vector<Connection::Command>& commands) {
    std::vector<Reply> replies = connection->ask(commands);
    const std::scoped_lock lock(mutex_);
    idle_connections_.push_back(std::move(connection));
    return replies;
  }

  std::vector<Reply> ask(const std::vector<Connection::Command>& commands) {
    try {
      if (auto spare = take_idle_connection()) return ask_on(std::move(spare), commands);
    } catch (const sharing::ServiceError&) {
      // The server may have restarted, or closed the connections that were idle.
      const std::scoped_lock lock(mutex_);
      idle_connections_.clear();
    }
    return ask_on(std::make_unique<Connection>(address_), commands);
  }

  sharing::CacheAddress address_;
  std::string expiry_;  // In milliseconds.
  bool renews_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_connections_;
};

}  // namespace

std::unique_ptr<Backend> open_valkey(const sharing::CacheSettings& settings) {
  return std::make_unique<Valkey>(settings);
}

}  // namespace cuweld::remote
