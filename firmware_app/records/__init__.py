"""The store: SQLite, the outbox and the original photographs."""
