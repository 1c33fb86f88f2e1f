-- Planted: callers wait for their replies in one shared set, so each reply wakes them all.
import Control.Concurrent.STM
import Data.List (sortOn)
import qualified Data.Set as Set
import Work

main :: IO ()
main = do
  replies <- newTVarIO Set.empty
  let callers = [0 .. 19]
      batches = [0 .. 9]
      reader = do
        label "reader"
        forM_ batches $ \batch -> forM_ (sortOn (spin 5 . (+ 77 * batch)) callers) $ \n -> do
          atomically (modifyTVar' replies (Set.insert (batch, n)))
          sleep 1
      caller n = do
        label ("caller-" ++ show n)
        forM_ batches $ \batch -> do
          atomically (readTVar replies >>= check . Set.member (batch, n))
          crunch 1
  together (reader : map caller callers)
