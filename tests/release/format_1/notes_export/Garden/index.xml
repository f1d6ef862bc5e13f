<?xml version="1.0" encoding="utf-8"?>
<project name="Garden">
  <chat name="Beds" folder="Beds">
    <note path="Beds/Prune the_2026-03-07.txt" written="2026-03-07T11:30:05.537000+00:00" id="31">
      <title>Prune the roses in February</title>
      <keyword weight="8">february</keyword>
      <keyword weight="8">prune</keyword>
      <keyword weight="7">roses</keyword>
    </note>
  </chat>
</project>
