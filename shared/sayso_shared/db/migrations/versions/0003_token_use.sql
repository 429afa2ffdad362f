CREATE TABLE token_use (
    day DATE NOT NULL,
    person_id BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    created_at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    CONSTRAINT token_use_pkey PRIMARY KEY (day, person_id)
);
CREATE INDEX token_use_by_created_at ON token_use (created_at);
