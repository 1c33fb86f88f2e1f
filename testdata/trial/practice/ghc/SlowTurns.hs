-- Planted: every commit wakes all the waiters, and each computes for a while before it retries.
import Control.Concurrent.STM
import Work

main :: IO ()
main = do
  turn <- newTVarIO 0
  let waiter n = do
        label ("waiter-" ++ show n)
        forM_ [n, n + 30 .. 149] $ \ticket -> do
          atomically (readTVar turn >>= \now -> check (spin 40000 (now + n) /= 7 && now == ticket))
          crunch 10
          yield
          atomically (writeTVar turn (ticket + 1))
  together (map waiter [0 .. 29])
