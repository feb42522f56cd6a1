# Finds the days on which a red-light camera issued far more tickets than usual, and what became of the appeals.
vars:
  cameras: 12  # each issues about 7,000 tickets in the year
