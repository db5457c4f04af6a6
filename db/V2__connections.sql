-- Text that is encrypted with the server's key. Rotating the key finds every column of this type, in any table.
CREATE DOMAIN sealed AS text;

-- One row. A key that cannot open the probe is the wrong key.
CREATE TABLE secret_key (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    salt     text NOT NULL,
    probe    sealed
);

CREATE TABLE connection (
    id         text PRIMARY KEY,
    type       text        NOT NULL,
    properties jsonb       NOT NULL,
    secrets    sealed      NOT NULL,
    projects   text[]      NOT NULL,
    writable   boolean     NOT NULL,
    alias      text,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL
);
