-- Healthy: a stream that allocates fast and keeps nothing.
import Data.List (foldl')

main :: IO ()
main = print (foldl' (\total word -> total + length word) 0 (words (concatMap line [1 .. 1500000 :: Int])))
  where
    line n = show n ++ " of many\n"
