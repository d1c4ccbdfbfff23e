"""Starting Django for a command."""

import os


def start_django(migrate: bool = True) -> None:
    import django
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    os.environ["DJANGO_SETTINGS_MODULE"] = "crowdwise.settings"
    django.setup()
    if migrate:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
