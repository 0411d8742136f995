<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest({suffix})" time="0.309" tests="3" errors="0" skipped="1" failures="1">
  <testcase name="passes" classname="shop.CartTest({suffix})" time="0.021"/>
  <testcase name="adds" classname="shop.CartTest({suffix})" time="0.023">
    <failure message="expected:&lt;3&gt; but was:&lt;2&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<3> but was:<2>
	at shop.CartTest.adds(CartTest.java:4)
]]></failure>
  </testcase>
  <testcase name="later" classname="shop.CartTest({suffix})" time="0">
    <skipped/>
  </testcase>
</testsuite>
