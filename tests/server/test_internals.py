"""The undocumented parts of other packages that Elicit relies on. Run this before widening a pin."""

import inspect
import socket
from importlib.metadata import version
from pkgutil import resolve_name
from unittest.mock import Mock

import pytest
from packaging.requirements import Requirement

from tests.support.server import ROOT

pytestmark = pytest.mark.runs_once

# For each module of ours: the other package's code, and what its source must still say.
RELIED_ON = {
    "server/daphne.py": {
        "daphne.server:Server.run": [
            "self.connections = {}",
            "self.http_factory = HTTPFactory(self)",
            "in self.endpoints:",
            "self.ready_callable()",
            '"shutdown", self.kill_all_applications',
        ],
        "daphne.server:Server.create_application": [
            "(self, protocol, scope)",
            'self.connections[protocol]["application_instance"] = ',
            "return input_queue",
        ],
        "daphne.server:Server.protocol_disconnected": ['self.connections[protocol]["disconnected"] = '],
        "daphne.server:Server.application_checker": [
            "protocol.handle_exception(exception)",
            "callLater(1, self.application_checker)",
        ],
        "daphne.server:Server.timeout_checker": ["callLater(2, self.timeout_checker)"],
        "daphne.ws_protocol:WebSocketProtocol": ["self.server.create_application", "queue.put_nowait("],
        "twisted.internet.tcp:Port.doRead": ["self.transport("],
    },
    "server/connections.py": {
        "daphne.http_protocol:WebRequest": [
            "self.application_queue.put_nowait(",
            "INVALID_HEADER_VALUE_BYTES.intersection(value)",
            "transport.protocol = protocol",
            "return id(self) == id(other)",
        ],
        "twisted.web.http:Request.__init__": ["parsePOSTFormSubmission"],
        "twisted.web.http:Request.finish": ["if not self.startedWriting:", "if self.chunked:"],
        "twisted.web.http:HTTPChannel.lineReceived": ["self.allHeadersReceived()", "if self.length == 0:"],
        "twisted.web.http:HTTPChannel.allContentReceived": [
            "self.setTimeout(None)",
            "self._handlingRequest = True",
        ],
        "twisted.web.http:HTTPChannel": [
            "self._command",
            "self._path",
            "self._transferDecoder = newTransferDecoder",
            "self._send100Continue()",
            "except _MalformedChunkedDataError",
        ],
        "twisted.web.http:_IdentityTransferDecoder.dataReceived": ["self.finishCallback"],
        "twisted.web.http:_ChunkedTransferDecoder": ["self.finishCallback(data)"],
        "twisted.web.http:HTTPChannel.requestDone": ["self.setTimeout(", "self.loseConnection()"],
        "twisted.web.http:HTTPChannel.connectionLost": ["self._abortingCall.cancel()"],
        "twisted.internet.tcp:Connection.doRead": ["return self._dataReceived(data)"],
        "twisted.internet.abstract:FileDescriptor": ["dataBuffer", "self.offset", "self._tempDataLen"],
    },
    "storage/bucket.py": {
        "storages.backends.s3:S3Storage._open": ["self._normalize_name("],
        "django.core.files.storage:Storage.open": ["self._open(name, mode)"],
    },
    "http/handlers.py": {
        "django.core.handlers.base:BaseHandler.load_middleware": [
            "self._get_response",
            "convert_exception_to_response(",
        ],
        "django.core.handlers.base:BaseHandler._get_response": ["self.make_view_atomic(callback)"],
        "django.core.handlers.base": ["request_finished.connect(reset_urlconf)"],
        "django.core.handlers.wsgi:WSGIHandler.__call__": ["self.get_response(request)"],
    },
    "models/rows.py": {
        "django.db.models.sql.compiler:SQLCompiler.get_converters": [
            "ops.get_db_converters(expression)",
            "expression.get_db_converters(self.connection)",
        ],
        "django.db.models.sql.compiler:SQLCompiler.apply_converters": [
            "converter(value, expression, connection)"
        ],
        "django.db.models:Field.get_col": ["(self, alias"],
        "django.db.backends.utils:CursorWrapper.__getattr__": ["self.db.wrap_database_errors(cursor_attr)"],
    },
    "models/sqlite3/base.py": {
        "django.db.backends.sqlite3.base:DatabaseWrapper.create_cursor": [
            "return self.connection.cursor(factory=SQLiteCursorWrapper)"
        ],
        "django.db.backends.sqlite3.base:SQLiteCursorWrapper.convert_query": [
            'return FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")'
        ],
    },
    "runtime/pool.py": {
        "django.utils.connection:BaseConnectionHandler": [
            "return getattr(self._connections, alias)",
            "setattr(self._connections, alias, conn)",
        ]
    },
    "admin/question_list.py": {
        "django.contrib.admin.views.main:ChangeList.__init__": [
            "self.root_queryset = ",
            "self.get_queryset(request)",
            "self.get_results(request)",
        ],
    },
    "cli/inbox/keyboard.py": {"prompt_toolkit.input.typeahead:clear_typeahead": ["(input_obj"]},
}


@pytest.mark.parametrize(
    ("ours", "theirs"), [(ours, theirs) for ours, parts in RELIED_ON.items() for theirs in parts]
)
def test_what_we_reach_into_has_not_moved(ours, theirs):
    assert (ROOT / "elicit_app" / ours).exists()
    try:
        source = inspect.getsource(resolve_name(theirs))
    except (ImportError, AttributeError):
        pytest.fail(f"{theirs} is gone, and elicit_app/{ours} relies on it.")
    moved = [text for text in RELIED_ON[ours][theirs] if text not in source]
    assert not moved, f"{theirs} has changed. Check that elicit_app/{ours} still works with it."


def test_unsent_bytes_are_counted_from_twisteds_own_buffers():
    from twisted.internet.abstract import FileDescriptor
    from twisted.internet.testing import MemoryReactor

    from elicit_app.server.connections import Transport

    transport = FileDescriptor(MemoryReactor())
    transport.connected = True
    transport.writeSomeData = lambda data: 30
    transport.write(b"x" * 100)
    transport.doWrite()
    transport.write(b"x" * 5)
    assert Transport.unsent.fget(transport) == 75


def test_a_peer_that_keeps_sending_while_it_reads_nothing_is_dropped():
    from twisted.internet.main import CONNECTION_DONE
    from twisted.internet.protocol import Protocol
    from twisted.internet.testing import MemoryReactor

    from elicit_app.server.connections import Transport

    ours, theirs = socket.socketpair()
    with ours, theirs:
        transport = Transport(ours, Protocol(), ("127.0.0.1", 1), Mock(), 1, MemoryReactor())
        assert transport._dataReceived(bytes(2**21)) is None
        transport.write(bytes(2**23))
        assert transport._dataReceived(bytes(2**20)) is None
        assert transport._dataReceived(b"x") is CONNECTION_DONE


@pytest.mark.parametrize(
    "package", ["autobahn", "daphne", "Django", "markdown-it-py", "prompt-toolkit", "Twisted"]
)
def test_a_package_that_we_reach_into_is_pinned_to_its_minor_version(package):
    requirements = map(Requirement, (ROOT / "requirements.txt").read_text().splitlines())
    [allowed] = [one.specifier for one in requirements if one.name == package]
    major, minor = map(int, version(package).split(".")[:2])
    assert version(package) in allowed
    assert f"{major}.{minor + 1}" not in allowed
