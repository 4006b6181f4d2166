"""What managers look after: devices, people, referrals, rosters and performance."""
