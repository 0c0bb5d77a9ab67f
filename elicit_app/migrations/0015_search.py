"""Empty tables for the text index. A server fills them in the background."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import migrations, models

from elicit_app.models.columns import JSONText

# Indexing a very long entry would hold up SQLite's writers for seconds. It gets one trigram of its own
# instead, which every search asks for too.
_LONGEST, _TOO_LONG = 100_000, "'\x02\x02\x02'"


def _indexed(row: str) -> str:
    words = f"{row}.text || {row}.staff_text"
    return f"{row}.id, CASE WHEN length({words}) > {_LONGEST} THEN {_TOO_LONG} ELSE {words} END"


_ADD = f"INSERT INTO elicit_trigrams (rowid, words) VALUES ({_indexed('new')});"
_REMOVE = f"INSERT INTO elicit_trigrams (elicit_trigrams, rowid, words) VALUES ('delete', {_indexed('old')});"
_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE elicit_trigrams"
        " USING fts5(words, content='', tokenize='trigram case_sensitive 1', detail=none, columnsize=0)",
        f"CREATE TRIGGER entry_added AFTER INSERT ON elicit_searchentry BEGIN {_ADD} END",
        f"CREATE TRIGGER entry_changed AFTER UPDATE ON elicit_searchentry BEGIN {_REMOVE} {_ADD} END",
        f"CREATE TRIGGER entry_removed AFTER DELETE ON elicit_searchentry BEGIN {_REMOVE} END",
    ],
    # Not pg_trgm: a role may lack the right to install it, and it skips punctuation and, in the C locale,
    # every letter outside ASCII.
    "postgresql": [
        'CREATE FUNCTION elicit_trigrams(words text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE STRICT AS $$'
        " DECLARE letters text[]; BEGIN"
        f" IF length(words) > {_LONGEST} THEN RETURN ARRAY[{_TOO_LONG}]; END IF;"
        " letters := string_to_array(words, NULL);"
        " RETURN ARRAY(SELECT a || b || c FROM"
        " (SELECT unnest(letters) a, unnest(letters[2:]) b, unnest(letters[3:]) c) runs WHERE c IS NOT NULL);"
        " END $$",
        # Every search reads all of the pending list.
        "CREATE INDEX entry_by_trigram ON elicit_searchentry"
        ' USING gin ((elicit_trigrams(text || staff_text) COLLATE "C")) WITH (gin_pending_list_limit = 512)',
        # Or each ANALYZE would work out the trigrams of 30,000 rows.
        "ALTER INDEX entry_by_trigram ALTER COLUMN 1 SET STATISTICS 0",
    ],
}
_NO_INDEX = {
    "sqlite": ["DROP TABLE elicit_trigrams"],
    "postgresql": ["DROP FUNCTION elicit_trigrams CASCADE"],
}


def _running(statements: dict[str, list[str]]) -> Callable[[Any, Any], None]:
    def run(apps: Any, editor: Any) -> None:
        for statement in statements[editor.connection.vendor]:
            editor.execute(statement, None)

    return run


def _id() -> tuple[str, Any]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def _link(to: str, **options: Any) -> Any:
    return models.ForeignKey(to, models.CASCADE, related_name="+", **options)


class Migration(migrations.Migration):
    dependencies = [("elicit", "0014_own_agents"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.CreateModel(
            "SearchEntry",
            [
                _id(),
                ("message", models.OneToOneField("elicit.message", models.CASCADE, related_name="+")),
                ("chat", _link("elicit.chat", db_index=False)),
                ("text", models.TextField()),
                ("staff_text", models.TextField()),
            ],
            options={"indexes": [models.Index(fields=["chat", "message"], name="entry_by_chat")]},
        ),
        migrations.CreateModel(
            "SearchMark",
            [
                _id(),
                ("event_id", models.BigIntegerField()),
                ("gaps", JSONText(default=list)),
                ("batches", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            "SearchSweep",
            [
                _id(),
                ("chat", _link("elicit.chat", null=True)),
                ("agent", _link("elicit.agent", null=True)),
                ("user", _link(settings.AUTH_USER_MODEL, null=True)),
                ("reached", models.CharField(blank=True, max_length=40)),
            ],
        ),
        migrations.RunPython(_running(_INDEX), _running(_NO_INDEX)),
        migrations.AddIndex(
            "elicitation",
            models.Index(condition=models.Q(rule__isnull=False), fields=["id"], name="answer_by_any_rule"),
        ),
        migrations.AddIndex(
            "elicitation",
            models.Index(condition=models.Q(danger=True), fields=["id"], name="question_by_danger"),
        ),
    ]
