-- CREATE TABLE hidden (id int);
CREATE TABLE IF NOT EXISTS shop."carts" (  -- <- def struct shop.carts +4
  id int PRIMARY KEY,  -- <- def field shop.carts.id
  `total` numeric(8, 2) DEFAULT 'a;b',  -- <- def field shop.carts.total
  CONSTRAINT positive CHECK (total > 0)
);

create or replace function checkout(cart int) returns int as $$  -- <- def function checkout +3
begin
  return 1;
end; $$ language plpgsql;

CREATE DEFINER=`root`@`%` PROCEDURE tidy()  -- <- def function tidy +4
BEGIN
  IF 1 THEN DELETE FROM carts; END IF;
  SELECT CASE WHEN 1 THEN 2 END;
END;

CREATE VIEW [dbo].[totals] AS SELECT total FROM carts  -- <- def struct dbo.totals
GO
CREATE UNIQUE INDEX by_total ON carts (total);  -- <- def constant by_total
CREATE INDEX ON carts (id);
CREATE TYPE state AS ENUM ('open');  -- <- def type state
