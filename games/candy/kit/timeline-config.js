// What follows the export is plain JSON, because playwitness reads it too.
export default {
  "id": "match3-visual-timeline",
  "version": 1,
  "max_rounds": 7,
  "max_duration_ms": 5000,
  "phase_ms": {
    "swap": 200,
    "match_hold": 120,
    "clear": 180,
    "fall_refill": 240,
    "cascade_gap": 100,
    "swap_forward": 180,
    "rollback": 180,
    "settle": 100
  },
  "effect": {
    "core_color": "#FFFFFF",
    "core_radius": { "from": 3, "to": 8, "start_ms": 0, "end_ms": 80 },
    "core_alpha": { "from": 1, "to": 0, "start_ms": 80, "end_ms": 130 },
    "ring_radius": { "from": 8, "to": 18, "start_ms": 0, "end_ms": 150 },
    "ring_width": { "from": 3, "to": 2, "start_ms": 0, "end_ms": 150 },
    "shard_count": 8,
    "shard_distance": { "from": 6, "to": 26, "start_ms": 0, "end_ms": 170 },
    "shard_size": { "from": 4.5, "to": 3, "start_ms": 0, "end_ms": 180 },
    "shard_aspect": 0.6,
    "alpha": { "from": 1, "to": 0, "start_ms": 145, "end_ms": 180 }
  }
};
