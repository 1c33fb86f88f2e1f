-- A program for the profilers: it keeps one table alive and spends its time in one function.
-- Usage: Profiled ROUNDS +RTS -l -p -hc
import System.Environment (getArgs)

table :: Int -> [Int]
table n = [1 .. n * 5000]

collatz :: Int -> Int
collatz 1 = 0
collatz n = 1 + collatz (if even n then n `div` 2 else 3 * n + 1)

main :: IO ()
main = do
  [rounds] <- map read <$> getArgs
  let kept = table rounds
  print (length kept, maximum (map collatz kept), sum kept)
