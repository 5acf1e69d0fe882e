"""The data in the apps' lists. The new data has other ids, lacks some records, and adds lookalikes of them."""

USERS = {
    "old": ["bob", "carol", "dan", "erin", "frank"],
    "new": ["carolina", "danny", "frank", "abe", "erin.b", "carol", "bob", "zoe"],
}
PAGES = {
    "old": ["About", "Blog", "Careers", "Contact"],
    "new": ["Contact sales", "Careers archive", "Press", "Contact", "About", "Blog"],
}
OPERATIONS = {
    "old": ["get /pets", "post /pets", "delete /pets", "get /orders", "post /orders", "get /users"],
    "new": ["get /pets/search", "post /pets", "get /pets", "put /pets", "get /users", "get /orders", "get /stores"],
}
