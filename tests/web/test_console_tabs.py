"""The console's row of tabs."""

import re


def test_each_page_marks_its_own_tab(admin):
    own = ["/admin/", "/admin/attempts", "/admin/people", "/admin/plugins", "/admin/switches", "/admin/audit"]
    for page, tab in [*zip(own, own, strict=True), (f"/admin/people/{admin.person_id}", "/admin/people")]:
        assert re.findall('href="([^"]+)" aria-current="page"', admin.http.get(page).text) == [tab]
