DELIMITER $$
CREATE PROCEDURE first_step()  -- <- def function first_step +4
BEGIN
  #it's a comment
  SELECT 1;
END $$
CREATE FUNCTION second_step() RETURNS INT RETURN 1 $$  -- <- def function second_step
