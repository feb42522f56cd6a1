# Searches each flight's days for patterns of delay, with NPath.
vars:
  late: 15  # minutes
