"""The pages that are mutated, and the steps that are recorded on an old release and replayed on a new one."""

from dataclasses import dataclass

# app -> (server, paths)
MUTATED = {
    "Django admin": ("django-new", ["/admin/", "/admin/auth/user/", "/admin/auth/user/2/change/"]),
    "Datasette": ("datasette-new", ["/shop", "/shop/people?_facet=team"]),
    "Swagger UI": ("static", ["/swagger-new.html#/pets/get_pets"]),
    "SB Admin 2": ("static", [f"/startbootstrap-sb-admin-2/{name}.html" for name in ("index", "register", "tables")]),
    "Widgets": ("static", ["/widgets.html", "/widgets.html?again"]),
    "Gentelella": ("static", [f"/gentelella/production/{name}.html" for name in ("form", "tables", "inbox")]),
    "Wagtail": ("wagtail-new", ["/admin/pages/2/", "/admin/users/", "/admin/account/"]),
    "Flask-Admin": ("flask-new", ["/admin/member/", "/admin/member/edit/?id=2"]),
    "AdminLTE": (
        "static",
        [
            f"/lte-new/pages/{name}.html"
            for name in ("examples/profile", "examples/projects", "forms/general", "mailbox/compose")
        ],
    ),
}

GONE = "gone"


@dataclass(frozen=True)
class Step:
    """The selectors are the truth. No contender is given the one for the new release."""

    instruction: str
    old: str
    new: str = ""  # where it differs
    also: str = ""  # a second control that does the same in the new release

    @property
    def right_ones(self):
        return [] if self.new == GONE else [each for each in (self.new or self.old, self.also) if each]


@dataclass(frozen=True)
class Screen:
    old: str
    steps: list[Step]
    new: str = ""


def _row(text, part):
    return f'tr:has(:text-is("{text}")) {part}'


def _fields(**instructions):
    return [Step(instruction, f"[name={name}]") for name, instruction in instructions.items()]


_DJANGO = [
    Screen(
        "/admin/login/",
        [*_fields(username="Log in as admin", password="Log in as admin"), Step("Log in", "[type=submit]")],
    ),
    Screen(
        "/admin/",
        [
            Step("Open the users", ".model-user th a"),
            Step("Add a user", ".model-user .addlink"),
            Step("Change a group", ".model-group .changelink"),
            Step("Log out", "a[href$='logout/']", "#logout-form button"),
            Step("Change my password", "a[href$='password_change/']"),
        ],
    ),
    Screen(
        "/admin/auth/user/",
        [
            *(Step(f"Open {name}", f'th a:text-is("{name}")') for name in ("carol", "bob")),
            *(Step(f"Select {name}", _row(name, "input")) for name in ("carol", "frank")),
            *(Step(f"Open {name}", f'th a:text-is("{name}")', GONE) for name in ("dan", "erin")),
            *(Step(f"Select {name}", _row(name, "input"), GONE) for name in ("dan", "erin")),
            *_fields(q="Search for carol", action="Delete the selected users", index="Run the action"),
            Step("Search for carol", "#changelist-search [type=submit]"),
            Step("Select all users", "#action-toggle"),
            Step("Add a user", ".object-tools .addlink"),
            Step("Show only staff", "a[href='?is_staff__exact=1']"),
            Step("Show who is no superuser", "a[href='?is_superuser__exact=0']"),
            Step("Sort by email", ".column-email .text a"),
            Step("Add a group from the sidebar", "#nav-sidebar .model-group .addlink"),
            Step("Go home", ".breadcrumbs a[href='/admin/']"),
        ],
    ),
    Screen(
        "/admin/auth/user/3/change/",
        [
            *_fields(first_name="Rename her", email="Change her email", is_staff="Make her staff"),
            *_fields(_save="Save the user", _continue="Save and stay", last_login_0="Set the day of the last login"),
            Step("Delete the user", ".deletelink"),
            Step("Open the history", ".historylink"),
            Step("Filter the groups", "#id_groups_input"),
            Step("Choose all permissions", "#id_user_permissions_add_all_link", "#id_user_permissions_add_all"),
        ],
        "/admin/auth/user/7/change/",
    ),
    Screen(
        "/admin/auth/user/3/delete/",
        [Step("Confirm", "#content [type=submit]"), Step("Keep the user", ".cancel-link")],
        "/admin/auth/user/7/delete/",
    ),
]

_DATASETTE = [
    Screen(
        "/shop",
        [
            Step("Open the people table", "a[href='/shop/people']"),
            Step("Open the archive table", "a[href='/shop/archive']", GONE),
            Step("Run the query", "[value='Run SQL']"),
            Step("Format the query", "#sql-format"),
        ],
    ),
    Screen(
        "/shop/people?_facet=team",
        [
            *(Step(f"Open the record of {name}", _row(name, ".col-id a")) for name in ("carol", "frank")),
            *(Step(f"Open the city of {name}", _row(name, ".col-city a")) for name in ("carol", "bob")),
            Step("Open the record of dan", _row("dan", ".col-id a"), GONE),
            Step("Open the city of erin", _row("erin", ".col-city a"), GONE),
            *_fields(_filter_column="Filter by name", _filter_op="Filter by name", _filter_value="Filter by name"),
            *_fields(_dl="Download the file"),
            Step("Apply the filter", "[value=Apply]"),
            Step("Show the red team", '.facet-info a:text-is("red")'),
            Step("Sort by name", "th.col-name a"),
            Step("Export as CSV", "[value='Export CSV']"),
            Step("Edit the SQL", "a:has-text('View and edit SQL')"),
        ],
    ),
]

_SWAGGER = [
    Screen(
        "/swagger-old.html#/pets/get_pets",
        [
            Step("Authorize", ".btn.authorize"),
            Step("Filter by tag", ".operation-filter-input"),
            Step("Try it out", ".try-out__btn"),
            Step("Open the users tag", "a.nostyle[href='#/users']"),
            Step("Collapse orders", "#operations-tag-orders button"),
            # The new release has two buttons that open an operation.
            *(
                Step(f"Open {words}", f"{block} .opblock-summary-control", also=f"{block} .opblock-control-arrow")
                for words, block in [("POST /pets", "[id$=post_pets]"), ("GET /users", "[id$=get_users]")]
            ),
            Step("Open DELETE /pets", "#operations-pets-delete_pets .opblock-summary-control", GONE),
            Step("Open POST /orders", "#operations-orders-post_orders .opblock-summary-control", GONE),
            Step("Set the owner", "[data-param-name=owner] input"),
        ],
        "/swagger-new.html#/pets/get_pets",
    )
]

_WAGTAIL = [
    Screen(
        "/admin/login/",
        [*_fields(username="Log in", password="Log in", remember="Stay logged in"), Step("Log in", "[type=submit]")],
    ),
    Screen(
        "/admin/pages/2/",
        [
            *(Step(f"Edit {name}", _row(name, ".title-wrapper a")) for name in ("About", "Contact")),
            *(Step(f"Select {name}", _row(name, "[type=checkbox]")) for name in ("Blog", "Contact")),
            Step("Edit Careers", _row("Careers", ".title-wrapper a"), GONE),
            Step("Select Careers", _row("Careers", "[type=checkbox]"), GONE),
            Step("Open the images", ".sidebar a[href='/admin/images/']"),
            Step("Open the settings", ".sidebar button:has-text('Settings')"),
        ],
    ),
    Screen(
        "/admin/users/",
        [
            *(Step(f"Edit {name}", _row(name, ".title-wrapper a")) for name in ("carol", "bob")),
            Step("Select frank", _row("frank", "[type=checkbox]")),
            Step("Edit dan", _row("dan", ".title-wrapper a"), GONE),
            Step("Select erin", _row("erin", "[type=checkbox]"), GONE),
            Step("Add a user", "a:has-text('Add a user')"),
            Step("Search the users", "main [name=q]"),
        ],
    ),
    Screen(
        "/admin/users/add/",
        [
            *_fields(username="Add a user", email="Add a user", last_name="Add a user", password2="Add a user"),
            Step("Give the user a role", "[role=tab]:has-text('Roles')"),
        ],
        "/admin/users/new/",
    ),
    Screen(
        "/admin/redirects/add/",
        [*_fields(old_path="Add a redirect", is_permanent="Make it temporary", redirect_link="Add a redirect")],
    ),
]

_FLASK = [
    Screen(
        "/admin/member/",
        [
            *(
                Step(f"{verb} {name}", _row(name, part), GONE if name in ("dan", "erin") else "")
                for verb, part in [
                    ("Edit", "a[href*=edit]"),
                    ("View", "a[href*=details]"),
                    ("Delete", "button"),
                    ("Select", "[type=checkbox]"),
                ]
                for name in ("carol", "frank", "dan", "erin")
            ),
            *_fields(search="Search for carol", rowtoggle="Select everyone"),
            Step("Add a member", "a[href*='/new/']"),
            Step("Export the members", "a[href*=export]"),
            Step("Add a filter", "a:has-text('Add Filter')"),
            Step("Delete the selected members", "a:has-text('With selected')"),
            Step("Sort by email", "a[href*='sort=1']"),
            Step("Go home", "a[href='/admin/']"),
        ],
    ),
    Screen(
        "/admin/member/edit/?id=2",
        [
            *_fields(name="Rename her", email="Change her email", active="Suspend her", notes="Add a note"),
            *_fields(_add_another="Save and add another", _continue_editing="Save and stay"),
            Step("Save the member", "[value=Save]"),
            Step("Leave without saving", "a.btn-danger"),
            Step("Show her details", "a[href*=details]"),
        ],
        "/admin/member/edit/?id=6",
    ),
]


def _lte_screen(name, *steps):
    return Screen(f"/lte-old/pages/{name}.html", list(steps), f"/lte-new/pages/{name}.html")


_LTE = [
    _lte_screen(
        "examples/register",
        *(Step("Sign up", f"[placeholder='{text}']") for text in ("Full name", "Email", "Password", "Retype password")),
        Step("Sign up", "[type=submit]"),
        Step("Sign up with Facebook", "a:has-text('Facebook')"),
        Step("Go to the login page", "a[href='login.html']"),
    ),
    _lte_screen(
        "mailbox/compose",
        *(Step("Write to Ada", f"[placeholder='{text}:']") for text in ("To", "Subject")),
        *(Step(f"{text} the message", f"button:has-text('{text}')") for text in ("Send", "Discard")),
        *(Step(f"Open {text}", f".content a:has-text('{text}')") for text in ("Junk", "Drafts", "Promotions")),
        Step("Go back to the inbox", "a:has-text('Back to Inbox')"),
    ),
    _lte_screen(
        "forms/general",
        Step("Fill in the quick example", "#exampleInputEmail1"),
        Step("Fill in the quick example", "#exampleInputPassword1"),
        Step("Send the quick example", "form:has(#exampleInputEmail1) [type=submit]"),
        Step("Fill in the horizontal form", "#inputPassword3"),
        Step("Sign in", "form:has(#inputEmail3) .btn-info"),
        Step("Fill in the narrowest field", "[placeholder='.col-xs-3']", "[placeholder='.col-3']"),
    ),
    _lte_screen(
        "examples/profile",
        Step("Follow Nina", "a.btn:has-text('Follow')"),
        Step("Open the timeline", "a[href='#timeline']"),
        Step("Like the post by Adam Jones", ".post:has-text('Adam Jones') a:has-text('Like')"),
        Step("Comment on the post by Jonathan Burke", ".post:has-text('Jonathan Burke') input"),
        Step("Answer Sarah Ross", ".post [type=submit]"),
        Step("Go to the examples", ".breadcrumb a:has-text('Examples')", GONE),
    ),
]

# app -> (old server, new server, screens)
RELEASES = {
    "Django admin": ("django-old", "django-new", _DJANGO),
    "Datasette": ("datasette-old", "datasette-new", _DATASETTE),
    "Swagger UI": ("static", "static", _SWAGGER),
    "Wagtail": ("wagtail-old", "wagtail-new", _WAGTAIL),
    "Flask-Admin": ("flask-old", "flask-new", _FLASK),
    "AdminLTE": ("static", "static", _LTE),
}
