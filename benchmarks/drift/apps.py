"""Installs the apps and libraries by name, and serves them on loopback."""

import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from records import OPERATIONS, USERS

HERE = Path(__file__).parent
CACHE = HERE.parents[1] / ".cache" / "drift"
PYTHON_APPS = {
    "django-old": ["django==3.2.25"],
    "django-new": ["django==5.2.20"],
    "datasette-old": ["datasette==0.60.2", "setuptools<80"],
    "datasette-new": ["datasette==0.65.7"],
    "wagtail-old": ["wagtail==4.1.9"],
    "wagtail-new": ["wagtail==7.0.10"],
    "flask-old": [
        "flask-admin==1.6.1",
        "flask==2.2.5",
        "werkzeug<3",
        "flask-sqlalchemy==2.5.1",
        "sqlalchemy<2",
        "wtforms<3.1",
    ],
    "flask-new": ["flask-admin==2.2.1", "flask-sqlalchemy==3.1.1"],
}
NPM_PACKAGES = [
    "swagger-old@npm:swagger-ui-dist@3.52.5",
    "swagger-new@npm:swagger-ui-dist@5.17.14",
    "startbootstrap-sb-admin-2@4.1.4",
    "lte-old@npm:admin-lte@2.4.18",
    "lte-new@npm:admin-lte@3.2.0",
    "gentelella@1.4.0",
    "@shoelace-style/shoelace@2.20.1",
    "select2@4.0.13",
    "flatpickr@4.6.13",
    "quill@2.0.3",
    "jquery@3.7.1",
]


def _python_app(name):
    folder = CACHE / name
    if not folder.exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", "--target", folder]
        subprocess.run([*install, *PYTHON_APPS[name]], check=True)
    return folder


def _static_files():
    folder = CACHE / "npm" / "node_modules"
    if not all((folder / re.match("@?[^@]+", package)[0]).exists() for package in NPM_PACKAGES):
        subprocess.run(["npm", "install", "--prefix", folder.parent, "--ignore-scripts", *NPM_PACKAGES], check=True)
    shutil.copy(HERE / "widgets.html", folder)
    for data in OPERATIONS:
        (folder / f"swagger-{data}.html").write_text(_swagger_page(data))
    return folder


def _swagger_page(data):
    parameters = [{"name": name, "in": "query", "schema": {"type": "string"}} for name in ("limit", "owner")]
    paths = {}
    for method, path in map(str.split, OPERATIONS[data]):
        paths.setdefault(path, {})[method] = {
            "tags": [path.split("/")[1]],
            "operationId": method + path.replace("/", "_"),
            "parameters": parameters,
            "responses": {"200": {"description": "Done"}},
        }
    components = {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}}
    spec = {"openapi": "3.0.0", "info": {"title": "Shop", "version": "1"}, "paths": paths, "components": components}
    options = {"spec": spec, "dom_id": "#ui", "filter": True, "deepLinking": True, "validatorUrl": None}
    return (
        f"<!doctype html><meta charset=utf-8><link rel=stylesheet href=swagger-{data}/swagger-ui.css><div id=ui></div>"
        f"<script src=swagger-{data}/swagger-ui-bundle.js></script>"
        f"<script>SwaggerUIBundle({json.dumps(options)})</script>"
    )


def _shop_database(data):
    file = CACHE / f"datasette-{data}" / "shop.db"
    file.unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("create table cities (id integer primary key, name text)")
        database.execute(
            "create table people (id integer primary key, name text, team text, city references cities(id))"
        )
        database.execute(f"create table {'archive' if data == 'old' else 'archive_notes'} (note text)")
        database.executemany("insert into cities (name) values (?)", [["Oslo"], ["Lima"]])
        rows = [(name, "red" if len(name) % 2 else "blue", 1 + len(name) % 2) for name in USERS[data]]
        database.executemany("insert into people (name, team, city) values (?, ?, ?)", rows)
    return file


def _command(name, port):
    """The arguments for Python, and the folder to import from."""
    if name == "static":
        return ["-m", "http.server", port, "--bind", "127.0.0.1", "--directory", _static_files()], ""
    folder = _python_app(name)
    app, data = name.split("-")
    if app == "datasette":
        return ["-S", "-m", "datasette", _shop_database(data), "--port", port], folder
    if app == "flask":
        return ["-S", HERE / "flask_site.py", data, port], folder
    return ["-S", HERE / "django_site.py", app, data, port, folder / "site.db"], folder


@contextmanager
def serving(name):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments, folder = _command(name, str(port))
    log = CACHE / f"{name}.log"
    with log.open("w") as output:
        environment = os.environ | {"PYTHONPATH": str(folder)}
        server = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=output, stderr=output)
    try:
        while not _is_listening(port):
            if server.poll() is not None:
                raise SystemExit(f"{name} did not start; see {log}")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
