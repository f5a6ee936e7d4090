"""What to drink and when: recommendations, the plan and its alerts, and statistics."""
