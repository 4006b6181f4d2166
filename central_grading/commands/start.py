"""Set Django up, and bring the database up to date."""

import fcntl

import django
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from central_grading.site.settings import configure, home
from firmware_app.domain.errors import StoreError


def start() -> None:
    configure()
    django.setup()
    with (home() / "migrating.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = MigrationExecutor(connection)
        loader = executor.loader
        if loader.applied_migrations.keys() - loader.disk_migrations.keys():
            raise StoreError("A newer eyecamp wrote this database. It has not been touched.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
