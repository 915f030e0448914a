#ifndef HLC_TESTS_FAULT_INJECTION_DISK_HPP
#define HLC_TESTS_FAULT_INJECTION_DISK_HPP

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace test {

/// The files of one directory: names and contents.
using disk_image = std::map<std::string, std::string>;

/// One directory on a file system that guarantees no more than POSIX does: a file's data is durable once the file is
/// synced, a change of names once the directory is, and a rename is atomic. Neither sync implies the other.
class simulated_disk {
 public:
  using inode = std::size_t;

  explicit simulated_disk(const disk_image& files) {
    for (const auto& [name, bytes] : files) {
      const inode file = create(name);
      write(file, 0, bytes);
      sync(file);
    }
    sync_directory();
  }

  [[nodiscard]] std::optional<inode> find(const std::string& name) const {
    const auto entry = names_.find(name);
    return entry == names_.end() ? std::nullopt : std::optional{entry->second};
  }
  [[nodiscard]] const std::string& get_contents(inode file) const { return files_[file].cached; }

  inode create(const std::string& name) {
    files_.emplace_back();
    apply_change({"", name, files_.size() - 1});
    return files_.size() - 1;
  }
  void unlink(const std::string& name) { apply_change({name, "", 0}); }
  void rename(const std::string& from, const std::string& to) { apply_change({from, to, names_.at(from)}); }
  void truncate(inode file) { files_[file].cached.clear(); }
  void write(inode file, std::size_t offset, const std::string& bytes) {
    files_[file].cached.replace(offset, bytes.size(), bytes);
    if (offset == 0) files_[file].is_writeback_dropped = false;
  }

  void sync(inode file) {
    if (!files_[file].is_writeback_dropped) files_[file].synced = files_[file].cached;
  }
  /// As Linux may after a failed sync: the data stays readable, later syncs succeed, and it never reaches the
  /// disk unless it is written again.
  void drop_writeback(inode file) { files_[file].is_writeback_dropped = true; }
  void sync_directory() {
    synced_names_ = names_;
    unsynced_.clear();
  }

  /// Equal for disks whose power failures leave the same images, and far cheaper than listing those.
  [[nodiscard]] std::string compute_fingerprint() const {
    std::string text;
    text.reserve(1024);
    const auto add = [&](const std::string& name, inode file) {
      for (const std::string* part : {&name, &files_[file].cached, &files_[file].synced}) {
        text.append(1, static_cast<char>(part->size())).append(*part);
      }
    };
    for (const auto& [name, file] : synced_names_) add(name, file);
    for (const name_change& unsynced : unsynced_) {
      text.append(1, '\xFF').append(unsynced.removed_name).append(1, '\0');
      if (!unsynced.added_name.empty()) add(unsynced.added_name, unsynced.file);
    }
    return text;
  }

  /// Everything that a power failure could leave now: any subset of the unsynced changes of name, with each file's
  /// unsynced data dropped, kept, torn, or zeros of the right length.
  [[nodiscard]] std::set<disk_image> list_power_failure_images() const {
    std::set<directory> directories{synced_names_};
    for (const name_change& unsynced : unsynced_) {
      for (directory candidate : std::set{directories}) {
        unsynced.apply(candidate);
        directories.insert(std::move(candidate));
      }
    }
    std::set<disk_image> all;
    for (const directory& names : directories) {
      std::vector<disk_image> images(1);
      for (const auto& [name, file] : names) {
        std::vector<disk_image> extended;
        for (const std::string& bytes : files_[file].list_possible_contents()) {
          for (const disk_image& others : images) extended.emplace_back(others)[name] = bytes;
        }
        images = std::move(extended);
      }
      all.insert(images.begin(), images.end());
    }
    return all;
  }

 private:
  using directory = std::map<std::string, inode>;

  struct file_data {
    std::string cached, synced;
    bool is_writeback_dropped = false;

    [[nodiscard]] std::set<std::string> list_possible_contents() const {
      if (cached == synced) return {synced};
      const std::size_t half = cached.size() / 2;
      return {synced, cached, std::string{synced}.replace(0, half, cached, 0, half), std::string(cached.size(), '\0')};
    }
  };

  /// Either name may be empty.
  struct name_change {
    std::string removed_name, added_name;
    inode file;

    void apply(directory& names) const {
      names.erase(removed_name);
      if (!added_name.empty()) names[added_name] = file;
    }
  };

  void apply_change(name_change pending_change) {
    pending_change.apply(names_);
    unsynced_.push_back(std::move(pending_change));
  }

  std::vector<file_data> files_;
  directory names_, synced_names_;
  std::vector<name_change> unsynced_;
};

}  // namespace test

#endif
