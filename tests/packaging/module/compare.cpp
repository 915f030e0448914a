// Compares timestamps in a file that includes no header. HLC_WRAPPED selects a user's module in place of hlc's.
#ifdef HLC_WRAPPED
import wrapper;
#else
import hlc;
namespace library = hlc;
#endif

namespace {

template <class Packing>
bool is_ordered() {
  using timestamp = library::timestamp<Packing>;
  const library::node_id node{1};
  const timestamp older = *timestamp::make(7, 2, node);
  const timestamp newer = *timestamp::make(8, 1, node);

  library::clock<library::fast_source, Packing> clock{node, {.max_offset = library::unlimited}};
  const timestamp sent = clock.tick();
  const timestamp received = *clock.receive(sent);
  return sent < received && older < newer && older <= newer && newer > older && newer >= older && older != newer &&
         (older <=> newer) < 0 && older.fields() < newer.fields();
}

bool has_newer_write() {
  using timestamp = library::timestamp<library::text29>;
  library::lww_register<int> value;
  return value.assign(1, *timestamp::make(8, 0)) && !value.assign(2, *timestamp::make(7, 0));
}

}  // namespace

int main() {
  const bool are_timestamps_ordered =
      is_ordered<library::text29>() && is_ordered<library::packed64>() && is_ordered<library::wide96>();
  const bool are_nodes_ordered = library::node_id{1} < library::node_id{2};
  const bool are_vectors_ordered = library::version_vector<>{} <= library::version_vector<>{};
  return are_timestamps_ordered && are_nodes_ordered && are_vectors_ordered && has_newer_write() ? 0 : 1;
}
