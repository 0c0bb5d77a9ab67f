"""The programs and subcommands that are risky, and when."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from elicit_app.calls import reasons
from elicit_app.calls.runs import Run
from elicit_app.calls.words import table


class When(NamedTuple):
    """`commands` are risky: always, or given one of `options`, or an operand or value that fits `word`."""

    commands: str
    options: str = ""
    word: str = ""
    unless: str = ""


_DRY = "-n --dry-run"
_FILE = (
    r"\.|\.\.?/.*|.*[*/]|:/.*|(.*/)?(\.[a-z]\w*|Makefile|Dockerfile)"
    r"|(?!v?\d).*\.(?!x$)[A-Za-z]\w{0,5}|(src|lib)(/.*)?|tests?"
)

RISKY = {
    reasons.DELETES: [
        When("rm, rmdir, unlink, shred, srm, trash, trash-put, gio trash, rimraf, del-cli, truncate"),
        When("remove-item, ri, del, erase, rd, clear-content", unless="-WhatIf"),
        When("find", "-delete"),
        When("git rm", unless=f"{_DRY} --cached"),
        When("git clean", unless=_DRY),
        When("rsync", "--delete --delete-before --delete-after --delete-during", unless=_DRY),
        When("rsync", "--delete-excluded --delete-delay --remove-source-files", unless=_DRY),
        When("tar", "--remove-files"),
        When("mv, cp", word="/dev/null"),
        When("rclone delete, rclone purge, rclone sync", unless=_DRY),
    ],
    reasons.ERASES_DISK: [
        When("mkfs, mke2fs, mkswap, wipefs, blkdiscard, lvremove, vgremove, format-volume, clear-disk"),
        When("zfs destroy, zpool destroy"),
        When("fdisk, sfdisk, sgdisk, parted", unless="-l --list"),
        When("diskutil", word=r"(?i)(erase|zero|partition)\w+"),
        When("dd", word=r"of=(?!/dev/(null|stdout)$).*"),
    ],
    reasons.DISCARDS_WORK: [
        When("git reset", "--hard --merge"),
        When("git checkout", "-f --force --ours --theirs -p --patch --pathspec-from-file"),
        When("git switch", "-f --force --discard-changes"),
        When("git read-tree", "--reset"),
        When("git restore", unless="-S --staged"),
        When("git restore", "-W --worktree"),
        When("git stash drop, git stash clear"),
        When("git worktree remove, git submodule deinit, git checkout-index", "-f --force"),
        When("hg revert, hg purge, svn revert"),
    ],
    reasons.DISCARDS_HISTORY: [
        When("git branch", "-D"),
        When("git tag, git update-ref", "-d --delete"),
        When("git reflog expire, git reflog delete, git prune, hg strip", unless=_DRY),
        When("git gc", "--prune"),
    ],
    reasons.REWRITES_HISTORY: [
        When("git rebase", unless="--abort --continue --quit --show-current-patch"),
        When("git commit", "--amend"),
        When("git branch, git tag", "-f --force"),
        When("git fetch", word=r"\+.+:(?!refs/remotes/).+"),
        When("git checkout", "-B"),
        When("git switch", "-C --force-create"),
        When("git filter-branch, git filter-repo, git-filter-repo, bfg, git lfs migrate import"),
    ],
    reasons.REWRITES_REMOTE: [
        When("git push", "-f --force --force-with-lease -d --delete --mirror --prune", r"[+:].+", _DRY),
        When("gh repo sync", "--force"),
    ],
    reasons.DROPS_DATA: [
        When("dropdb, dropuser, pg_dropcluster, mysqladmin drop, bq rm, etcdctl del, celery purge"),
        When("flask db downgrade, dotnet ef database drop, diesel database reset, sqlx database reset"),
        When("goose, dbmate, migrate", word="down|drop|reset|rollback"),
        When("redis-cli", word=r"(?i)flushall|flushdb|del|unlink"),
        When("pg_restore", "-c --clean"),
        When("mongorestore", "--drop"),
        When("manage.py flush, manage.py reset_db, alembic downgrade, flyway clean, liquibase drop-all"),
        When("manage.py migrate", word="zero"),
        When("prisma migrate reset, supabase db reset, drizzle-kit drop, sqlx database drop"),
        When("prisma db push", "--force-reset --accept-data-loss"),
        When(
            "rails, artisan, npm, pnpm, yarn, bun, mix, sequelize, typeorm, knex, heroku, make, just",
            word=r"(db|pg|ecto|schema)[:._-](drop|reset|wipe|purge|rollback|schema:load)\S*"
            r"|(db:)?migrate:(fresh|reset|refresh|rollback|undo\S*)|(drop|reset)[_-]db",
        ),
        When("docker volume rm, docker volume remove, docker volume prune"),
        When("docker compose down", "-v --volumes"),
        When("kafka-topics, kafka-topics.sh", "--delete"),
    ],
    reasons.DESTROYS: [
        When("terraform destroy, terraform state rm, terraform state push, terraform workspace delete"),
        When("terraform run, terraform run-all", word="destroy"),
        When("helmfile destroy, flux uninstall, kubeadm reset, docker system reset, railway down"),
        When("terraform apply", "-destroy --destroy -auto-approve --auto-approve -replace"),
        When("pulumi destroy, pulumi down, pulumi stack rm, cdk destroy, cdktf destroy, vagrant destroy"),
        When("serverless remove, sls remove, sst remove, sam delete, vercel remove, s3cmd del"),
        When("kubectl delete, kubectl drain, helm uninstall, helm delete, helm del", unless="--dry-run"),
        When("kubectl replace, kubectl apply", "--force --prune", unless="--dry-run"),
        When("docker rm, docker rmi, docker compose rm, docker system prune, docker stack rm"),
        When("docker container, docker image, docker network, docker service", word="rm|remove|prune"),
        When("docker compose down", "--rmi"),
        When("aws", word=r"rm|rb|(batch-)?(delete|terminate|purge|deregister)-[\w-]+", unless="--dryrun"),
        When("aws kms schedule-key-deletion"),
        When("gsutil rsync", "-d", unless="-n"),
        When("aws s3 sync", "--delete", unless="--dryrun"),
        When(
            "gcloud, gsutil, az, doctl, hcloud, eksctl, kind, k3d, minikube, fly, heroku, wrangler, netlify, "
            "argocd, colima, firebase, supabase, turso, s3cmd, mc, vercel",
            word=r"(\w+:)?(delete|destroy|purge|rm|rb)|delete-\w+",
        ),
    ],
    reasons.DELETES_REMOTELY: [
        When("gh, glab", word=r"(?i)delete|delete-asset"),
        When("curl, wget, http, https, xh, invoke-restmethod, invoke-webrequest", word=r"(?i)delete"),
        When("npm unpublish, cargo yank, gem yank, vault delete, vault kv delete, vault kv destroy"),
    ],
    reasons.SHUTS_DOWN: [
        When("shutdown, reboot, halt, poweroff, stop-computer, restart-computer"),
        When("systemctl poweroff, systemctl reboot, systemctl halt"),
    ],
    reasons.AS_ROOT: [
        When("sudo, sudoedit, doas, su, pkexec, runuser, run0, runas, gsudo"),
        When("start-process", word="(?i)runas"),
        When("docker run", "--privileged"),
    ],
    reasons.PIPES_TO_SHELL: [When("iex, invoke-expression")],
    reasons.RUNS_DOWNLOAD: [When("powershell, pwsh", "-EncodedCommand -encodedcommand -enc")],
    reasons.OPENS_PERMISSIONS: [
        When("chmod", word=r"0?(777|666)|[2467][0-7]{3}|(a|o|go|ugo)[+=]r?w[xX]?|[ug]*\+s"),
        When("chown, chgrp", "-R --recursive"),
    ],
    reasons.WRITES_SECRETS: [
        When("gh secret set, vault kv put, aws configure set, aws secretsmanager put-secret-value"),
        When("kubectl create secret, wrangler secret put, fly secrets set, passwd, chpasswd"),
        When("ssh-copy-id"),
        When("ssh-keygen", unless="-l -y -F"),
    ],
    reasons.WRITES_STARTUP: [When("crontab", unless="-l")],
    reasons.WRITES_GIT: [
        When(
            "git config",
            word=r"(?i)(alias|credential|filter|include(if)?)\..*|core\.(hookspath|fsmonitor|sshcommand|pager)",
            unless="--get --get-all --get-regexp -l --list",
        ),
    ],
    reasons.WRITES_AGENT: [
        When("claude config, claude mcp, claude plugin, codex mcp", word=r"set|add\S*|remove|install"),
        When("claude", "--dangerously-skip-permissions"),
        When("elicit hooks, elicit-client hooks", "--install --uninstall"),
    ],
}


class _Check(NamedTuple):
    reason: str
    subcommands: list[str]
    options: frozenset[str]
    word: re.Pattern[str] | None
    unless: frozenset[str]


def _by_program() -> dict[str, list[_Check]]:
    checks = defaultdict(list)
    for reason, rows in RISKY.items():
        for row in rows:
            word = re.compile(row.word) if row.word else None
            for program, *subcommands in map(str.split, row.commands.split(", ")):
                checks[program].append(
                    _Check(reason, subcommands, table(row.options), word, table(row.unless))
                )
    return dict(checks)


_CHECKS = _by_program()
_LOOKS_LIKE_FILE = re.compile(_FILE)
_METHODS = table("-X --request --method")
_UNSETS = table("--unset --unset-all")
_LONGEST_WORD = 500
_MOST_VALUES = 5


def is_listed(program: str) -> bool:
    return program in _CHECKS


def reasons_for(run: Run) -> Iterator[str]:
    if run.program not in _CHECKS or _only_reads_setting(run):
        return
    for start in _subcommand_starts(run):
        for check in _CHECKS[run.program]:
            end = start + len(check.subcommands)
            if run.operands[start:end] == check.subcommands and _applies(check, run, run.operands[end:]):
                yield check.reason
    if run.name == "git checkout" and _checks_out_files(run):
        yield reasons.DISCARDS_WORK


def _only_reads_setting(run: Run) -> bool:
    """As `git config NAME` does."""
    if run.name != "git config" or run.has(_UNSETS):
        return False
    return len(run.operands) == 2 or run.operands[1:2] == ["get"]


def _subcommand_starts(run: Run) -> Iterator[int]:
    """In `alembic -c a.ini downgrade`, the first operand is an option's value. All of git's are known."""
    yield 0
    for count, place in enumerate(run.places[:_MOST_VALUES] if run.program != "git" else (), 1):
        before = run.command.words[place - 1]
        if not place or before[:1] != "-" or "=" in before:
            return
        yield count


def _applies(check: _Check, run: Run, others: list[str]) -> bool:
    if run.command.words[-1] in ("--help", "--version") and not others and not run.rest:
        return False
    if any(_is_on(option, run) for option in check.unless):
        return False
    if not check.options and not check.word:
        return True
    if run.has(check.options):
        return True
    pattern = check.word
    return bool(pattern and any(pattern.fullmatch(w[:_LONGEST_WORD]) for w in others + run.values(_METHODS)))


def _is_on(option: str, run: Run) -> bool:
    if option not in run.options or any(given.startswith(("--no-dry", "--no-cach")) for given in run.options):
        return False
    return all(value in ("true", "client", "server") for value in run.options[option])


def _checks_out_files(run: Run) -> bool:
    """Only the repository knows if a lone name is a branch or a file, so this goes by its look."""
    names = run.operands[1:]
    if "-b" in run.options or not names:
        return False
    return (
        "--" in run.options or len(names) > 1 or bool(_LOOKS_LIKE_FILE.fullmatch(names[0][-_LONGEST_WORD:]))
    )
