<script>
  export let limit = 3;  // <- def variable limit

  function checkout(card) {  // <- def function checkout +2
    return card;
  }

  const rate = 2;  // <- def constant rate
</script>

<button on:click={checkout}>{limit}</button>
