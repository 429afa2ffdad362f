-- judge_members: a member joins only a list that this import brings. One that is here already, under that name or with
-- some of those tasks, may hold what they have never seen, or they may have been taken off it.
WITH known_lists AS MATERIALIZED (
    SELECT person.name AS list_creator, key AS list_key
    FROM imported_people AS person JOIN lists ON person_id = person.id
    UNION
    SELECT coalesce(list_creator, assignee), list_key FROM imported_tasks JOIN tasks USING (id) WHERE list_key IS NOT NULL
)
UPDATE imported_members AS new
SET joins = (list_creator, list_key) NOT IN (SELECT * FROM known_lists),
    is_here = EXISTS (
        SELECT FROM list_members AS member
        JOIN lists ON lists.id = list_id
        JOIN imported_people AS creator ON creator.id = lists.person_id
        JOIN imported_people AS person ON person.id = member.person_id
        WHERE (creator.name, lists.key, person.name) = (new.list_creator, new.list_key, new.person)
    )
