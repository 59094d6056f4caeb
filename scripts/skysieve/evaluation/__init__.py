"""The evaluate stage: leaderboard, champion and summary."""
