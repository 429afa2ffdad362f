-- A setting or a people file could once store EST, a fixed offset that is an hour off all summer. It now means New York
-- everywhere. A trigger works out these people's timers afresh. Their single todos keep the moments that they approved.
-- MST stays, since it is right all year in Arizona, and nothing says where the person lives.
UPDATE people SET timezone = 'America/New_York' WHERE timezone = 'EST';
