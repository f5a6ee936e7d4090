"""PostgreSQL's own guard between users: two plain roles, and forced policies on every table with an owner.

They are put in place at each start and not by a migration, so a new table cannot be forgotten, and a dump
that is restored on another server, which has no such roles, gets them back.
"""

import logging
from dataclasses import astuple, dataclass

import sqlalchemy as sa

from steward.core.errors import StewardError

log = logging.getLogger(__name__)

_BYPASSES = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
_UNGUARDED_TABLES = """
SELECT relname, is_owned FROM (
    SELECT c.*, EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'owner_id') AS is_owned
    FROM pg_class c WHERE relnamespace = 'steward'::regnamespace AND relkind = 'r'
) t
WHERE NOT has_table_privilege(:system, oid, 'INSERT') OR is_owned AND NOT (
    relrowsecurity AND relforcerowsecurity AND has_table_privilege(:user, oid, 'INSERT')
    AND (SELECT count(*) FROM pg_policy WHERE polrelid = t.oid AND polname IN ('own_rows', 'system')) = 2
)
"""


@dataclass(frozen=True)
class Roles:
    user: str
    system: str


def enforce(connection: sa.Connection) -> Roles:
    """Guard whatever is not guarded yet, and return the roles that transactions must take."""
    owner = connection.scalar(
        sa.text("SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'steward'")
    )
    roles = _roles(connection, owner)
    unguarded = connection.execute(sa.text(_UNGUARDED_TABLES), vars(roles)).all()
    user, system, owner = (_quoted(connection, name) for name in (*astuple(roles), owner))
    statements = [f"GRANT USAGE ON SCHEMA steward TO {user}, {system}"] if unguarded else []
    for name, is_owned in unguarded:
        table = _quoted(connection, name)
        statements.append(f"GRANT SELECT, INSERT, UPDATE, DELETE ON {table} TO {system}")
        if is_owned:
            statements += [
                f"GRANT SELECT, INSERT, UPDATE, DELETE ON {table} TO {user}",
                f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                f"DROP POLICY IF EXISTS own_rows ON {table}",
                f"CREATE POLICY own_rows ON {table} "
                "USING (owner_id = current_setting('steward.owner', true))",
                f"DROP POLICY IF EXISTS system ON {table}",
                # The owner runs the migrations.
                f"CREATE POLICY system ON {table} TO {system}, {owner} "
                "USING (current_setting('steward.system', true) = 'true')",
            ]
    if statements:
        connection.exec_driver_sql("; ".join(statements))
    return roles


def _roles(connection: sa.Connection, owner: str) -> Roles:
    # Roles belong to the whole server. Named after the schema's owner, they are shared with no other tenant.
    stem = owner.encode()[:45].decode(errors="ignore")
    roles = Roles(f"{stem}_steward_user", f"{stem}_steward_system")
    if all(_take_up(connection, role) for role in astuple(roles)):
        return roles
    login = connection.scalar(sa.text("SELECT current_user"))
    user, system = (_quoted(connection, role) for role in astuple(roles))
    remedy = (
        f"As an administrator, run: CREATE ROLE {user}; CREATE ROLE {system}; "
        f"GRANT {user}, {system} TO {_quoted(connection, login)};"
    )
    if login != owner or connection.scalar(sa.text(_BYPASSES)):
        raise StewardError(
            "SERVICE_UNAVAILABLE", "Steward needs two roles that cannot bypass row-level security.", remedy
        )
    log.warning("The login cannot make roles, so it does all work itself, under the policies. %s", remedy)
    return Roles(login, login)


def _take_up(connection: sa.Connection, role: str) -> bool:
    """Whether this login can act as the role, which is made if need be, and the policies then hold."""
    name = _quoted(connection, role)
    if not _can_become(connection, name):
        # By name: `TO CURRENT_USER` crashes the whole cluster on Supabase's images from before July 2026.
        login = _quoted(connection, connection.scalar(sa.text("SELECT current_user")))
        for statement in (f"CREATE ROLE {name} NOLOGIN", f"GRANT {name} TO {login}"):
            try:
                with connection.begin_nested():
                    connection.exec_driver_sql(statement)
            except (sa.exc.ProgrammingError, sa.exc.IntegrityError) as error:
                log.debug("%s: %s", statement, error.orig)
        return _can_become(connection, name)
    return True


def _can_become(connection: sa.Connection, name: str) -> bool:
    trial = connection.begin_nested()
    try:
        connection.exec_driver_sql(f"SET LOCAL ROLE {name}")
        return not connection.scalar(sa.text(_BYPASSES))
    except (sa.exc.ProgrammingError, sa.exc.DataError):
        return False
    finally:
        trial.rollback()


def _quoted(connection: sa.Connection, name: str) -> str:
    return connection.dialect.identifier_preparer.quote_identifier(name)
