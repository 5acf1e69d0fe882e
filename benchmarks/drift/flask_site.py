"""Serves Flask-Admin, in whichever release is on the path: flask_site.py DATA PORT"""

import sys

from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy
from records import USERS

DATA, PORT = sys.argv[1:]
app = Flask(__name__)
app.config.update(SECRET_KEY="benchmark", SQLALCHEMY_DATABASE_URI="sqlite://")
database = SQLAlchemy(app)


class Member(database.Model):
    id = database.Column(database.Integer, primary_key=True)
    name = database.Column(database.String(50))
    email = database.Column(database.String(50))
    active = database.Column(database.Boolean)
    notes = database.Column(database.Text)


class MemberView(ModelView):
    can_export = can_view_details = True
    column_searchable_list = column_filters = ("name", "email")


with app.app_context():
    database.create_all()
    database.session.add_all(Member(name=name, email=f"{name}@example.com", active=True) for name in USERS[DATA])
    database.session.commit()

Admin(app, name="Club").add_view(MemberView(Member, database.session))
app.run("127.0.0.1", int(PORT), threaded=False)
