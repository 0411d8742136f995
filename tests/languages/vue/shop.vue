<template>
  <button @click="checkout()">function hidden() {}</button>
</template>

<script setup lang="ts">
const LIMIT = 3;  // <- def constant LIMIT

function checkout(card: string) {  // <- def function checkout +2
  return card;
}

interface Props {  // <- def interface Props +2
  label: string;  // <- def field Props.label
}
</script>

<style>
button { color: red; }
</style>
