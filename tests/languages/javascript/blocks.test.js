describe("Cart", () => { // <- def test Cart +7
  function fill() {} // <- def function fill
  it("adds an item.", async () => { // <- def test Cart.adds an item. +2
    expect("a", () => {});
  });
  test.each([1, 2])(`holds %d`, function () {}); // <- def test Cart.holds %d
  it.todo("saves");
});
pattern.test("a", () => {});
