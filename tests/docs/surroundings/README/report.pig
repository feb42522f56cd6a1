sh echo $day
